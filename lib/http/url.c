#include "http/url.h"

#include <ctype.h>
#include <sodium.h>

void url_decode(struct buffer *out, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        unsigned char byte;
        if (text[i] == '%' && length - i > 2 &&
            sodium_hex2bin(&byte, 1, text + i + 1, 2, NULL, NULL, NULL) == 0)
            i += 2;
        else
            byte = (unsigned char)text[i];
        buffer_add_byte(out, (char)byte);
    }
}

void url_encode(struct buffer *out, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (isalnum(*at) || strchr("-._~", *at) != NULL)
            buffer_add_byte(out, (char)*at);
        else
            buffer_printf(out, "%%%02X", *at);
    }
}

bool url_parameter(struct buffer *out, const char *query, const char *name) {
    const size_t name_length = strlen(name);
    for (const char *at = query; *at != '\0'; at += *at == '&') {
        const size_t length = strcspn(at, "&");
        if (length > name_length && strncmp(at, name, name_length) == 0 && at[name_length] == '=') {
            url_decode(out, at + name_length + 1, length - name_length - 1);
            return true;
        }
        at += length;
    }
    return false;
}
