#include "dialect/value.h"

#include "base/utf8.h"
#include "secret/payload.h"

#include <ctype.h>

#define ELLIPSIS "\xE2\x80\xA6"

static bool is_space(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

void value_keep(struct buffer *text, size_t start, const char *from, const char *to) {
    if (from != text->data + start)
        memmove(text->data + start, from, (size_t)(to - from));
    buffer_cut(text, start + (size_t)(to - from));
}

void value_trim(struct buffer *text, size_t start) {
    if (text->length == start)
        return;
    const char *from = text->data + start, *to = text->data + text->length;
    while (from < to && (is_space(*from) || memcmp(from, NO_BREAK_SPACE, 2) == 0))
        from += is_space(*from) ? 1 : 2;
    while (from < to &&
           (is_space(to[-1]) || (to - from > 1 && memcmp(to - 2, NO_BREAK_SPACE, 2) == 0)))
        to -= is_space(to[-1]) ? 1 : 2;
    value_keep(text, start, from, to);
}

void value_repair(struct buffer *text, size_t start) {
    const char *tail = buffer_text(text) + start;
    const size_t length = text->length - start;
    if (memchr(tail, '\0', length) == NULL && utf8_valid(tail, length))
        return;
    AUTO_BUFFER repaired = {0};
    utf8_add_repaired(&repaired, tail, length);
    buffer_cut(text, start);
    buffer_add(text, repaired.data, repaired.length);
}

bool value_shorten(struct buffer *text, size_t start, size_t limit) {
    if (text->length - start <= limit)
        return false;
    buffer_cut(text, start + utf8_fit(text->data + start, text->length - start, limit));
    buffer_add_text(text, ELLIPSIS);
    return true;
}

bool value_present(const struct node *node) {
    if (node == NULL || node->type == NODE_NULL || node->type == NODE_FALSE)
        return false;
    return node->type >= NODE_ARRAY ? node->span > 1 : node->length > 0;
}

static bool holds_only_scalars(const struct node *array) {
    node_foreach (item, array) {
        if (item->type >= NODE_ARRAY)
            return false;
    }
    return true;
}

/* Some encoders write 1 as 1.0, and it must still be the same status and the same id. */
static void add_number(struct buffer *out, const struct node *number) {
    size_t length = number->length;
    while (length > 1 && number->text[length - 1] == '0')
        length--;
    buffer_add(out, number->text, number->text[length - 1] == '.' ? length - 1 : number->length);
}

void value_add(struct buffer *out, const struct node *node) {
    const size_t start = out->length;
    if (node == NULL || node->type == NODE_NULL)
        return;
    if (node->type == NODE_NUMBER) {
        add_number(out, node);
    } else if (node->type < NODE_ARRAY) {
        node_add_bytes(out, node);
        if (!node->plain)
            value_repair(out, start);
        value_trim(out, start);
    } else if (node->type == NODE_ARRAY && holds_only_scalars(node)) {
        node_foreach (item, node) {
            buffer_add_text(out, out->length > start && item->type != NODE_NULL ? ", " : "");
            value_add(out, item);
        }
    } else if (value_present(node)) {
        secret_add_json(out, node);
    }
}
