#include "json/emit.h"

#include "base/digest.h"
#include "base/utf8.h"
#include "json/plain.h"

#include <inttypes.h>

static void add_escaped(struct buffer *out, char character) {
    static const char letters[] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    const char pair[] = {'\\', letters[(unsigned char)character]};
    if (pair[1] != '\0')
        buffer_add(out, pair, sizeof pair);
    else
        buffer_printf(out, "\\u%04x", (unsigned)character);
}

void emit_string(struct buffer *out, const char *text, size_t length) {
    const char *end = text + length, *unwritten = text;
    buffer_add_byte(out, '"');
    while ((text = skip_plain(text, end)) < end) {
        uint32_t character = 0;
        const size_t size = (*text & 0x80) ? utf8_read(text, (size_t)(end - text), &character) : 1;
        if (size > 1) {
            text += size;
            continue;
        }
        buffer_add(out, unwritten, (size_t)(text - unwritten));
        if (size == 0)
            buffer_add_text(out, UTF8_REPLACEMENT);
        else
            add_escaped(out, *text);
        unwritten = ++text;
    }
    buffer_add(out, unwritten, (size_t)(end - unwritten));
    buffer_add_byte(out, '"');
}

void emit_key(struct buffer *out, const char *key) {
    if (out->length > 0 && out->data[out->length - 1] != '{')
        buffer_add_byte(out, ',');
    buffer_add_byte(out, '"');
    buffer_add_text(out, key);
    buffer_add(out, "\":", 2);
}

void emit_text(struct buffer *out, const char *key, const char *text) {
    emit_key(out, key);
    if (text == NULL)
        buffer_add_text(out, "null");
    else
        emit_string(out, text, strlen(text));
}

void emit_integer(struct buffer *out, const char *key, int64_t number) {
    emit_key(out, key);
    buffer_printf(out, "%" PRId64, number);
}

void emit_bytes(struct buffer *out, const char *key, const char *bytes, size_t length) {
    if (utf8_valid(bytes, length)) {
        emit_key(out, key);
        emit_string(out, bytes, length);
        return;
    }
    AUTO_FREE char *encoded_key = xformat("%s_base64", key);
    emit_key(out, encoded_key);
    buffer_add_byte(out, '"');
    base64_encode(out, bytes, length);
    buffer_add_byte(out, '"');
}

void emit_node(struct buffer *out, const struct node *node) {
    const size_t quote = node->type == NODE_STRING;
    buffer_add(out, node->text - quote, node->length + 2 * quote);
}
