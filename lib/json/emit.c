#include "json/emit.h"

#include "base/digest.h"
#include "base/utf8.h"
#include "json/plain.h"

#include <inttypes.h>

/* JSON allows several escapes for one character, and digests and seals cover the bytes. */
struct spelling {
    char letters['\\' + 1];
    const char *digits;
};

#define USUAL_LETTERS ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'
static const struct spelling OURS = {{USUAL_LETTERS}, "0123456789abcdef"};
static const struct spelling JANSSONS = {{USUAL_LETTERS, ['\b'] = 'b', ['\f'] = 'f'},
                                         "0123456789ABCDEF"};

static void add_escaped(struct buffer *out, unsigned char byte, const struct spelling *spelling) {
    const char *digits = spelling->digits;
    if (spelling->letters[byte] != '\0')
        buffer_add(out, (char[]){'\\', spelling->letters[byte]}, 2);
    else
        buffer_add(out, (char[]){'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]}, 6);
}

static void add_string(struct buffer *out, const char *text, size_t length,
                       const struct spelling *spelling) {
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
            add_escaped(out, (unsigned char)*text, spelling);
        unwritten = ++text;
    }
    buffer_add(out, unwritten, (size_t)(end - unwritten));
    buffer_add_byte(out, '"');
}

void emit_string(struct buffer *out, const char *text, size_t length) {
    add_string(out, text, length, &OURS);
}

void emit_tree_string(struct buffer *out, const char *text, size_t length) {
    add_string(out, text, length, &JANSSONS);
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
