#include "base/url.h"

#include <ctype.h>
#include <sodium.h>

static void decode(struct buffer *out, const char *text, size_t length, char plus) {
    buffer_room(out, length);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte;
        if (text[i] == '%' && length - i > 2 &&
            sodium_hex2bin(&byte, 1, text + i + 1, 2, NULL, NULL, NULL) == 0)
            i += 2;
        else
            byte = (unsigned char)(text[i] == '+' ? plus : text[i]);
        buffer_add_byte(out, (char)byte);
    }
}

void url_decode(struct buffer *out, const char *text, size_t length) {
    decode(out, text, length, '+');
}

void url_decode_field(struct buffer *out, const char *text, size_t length) {
    decode(out, text, length, ' ');
}

void url_encode(struct buffer *out, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (isalnum(*at) || strchr("-._~", *at) != NULL)
            buffer_add_byte(out, (char)*at);
        else
            buffer_printf(out, "%%%02X", *at);
    }
}

static bool add_value(struct buffer *out, const char *query, const char *name, char plus) {
    const size_t name_length = strlen(name);
    for (const char *at = query; *at != '\0'; at += *at == '&') {
        const size_t length = strcspn(at, "&");
        if (length > name_length && strncmp(at, name, name_length) == 0 && at[name_length] == '=') {
            decode(out, at + name_length + 1, length - name_length - 1, plus);
            return true;
        }
        at += length;
    }
    return false;
}

bool url_parameter(struct buffer *out, const char *query, const char *name) {
    return add_value(out, query, name, '+');
}

bool form_field(struct buffer *out, const char *body, const char *name) {
    return add_value(out, body, name, ' ');
}
