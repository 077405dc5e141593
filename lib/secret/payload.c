#include "secret/payload.h"

#include "base/text.h"
#include "base/utf8.h"
#include "secret/name.h"
#include "secret/sweep.h"
#include "json/emit.h"

#include <ctype.h>

/* The secret that a word introduces, or an empty stretch. "token: expired" is prose, and stays. */
static struct stretch secret_after(struct stretch text, struct stretch found) {
    const char *word = found.start, *at = found.end, *end = text.end;
    const size_t length = (size_t)(at - word);
    if (end - at > 3 && memcmp(at, "://", 3) == 0) {
        /* After a colon that begins no port, a slash may be part of a password. */
        const char *colon = skip_until(at + 3, end, ":@/ \"\n");
        const bool has_password =
            end - colon > 1 && *colon == ':' && !isdigit((unsigned char)colon[1]);
        const char *host = has_password ? skip_until(colon + 1, end, ":@ \"\n") : colon;
        if (host == end || *host != '@')
            host = skip_until(at + 3, end, "@/ \"\n");
        return (struct stretch){at + 3, host < end && *host == '@' ? host : at + 3};
    }
    const char *sign = skip_any(at, end, "\\\"'");
    const bool assigns = sign < end && (*sign == '=' || (*sign == ':' && sign > at));
    const bool is_bearer = length == 6 && memcmp(word, "Bearer", 6) == 0 && at < end && *at == ' ';
    if (!is_bearer && !(assigns && secret_name_may_be(word, length)))
        return (struct stretch){at, at};
    const char *opening = skip_any(sign + 1, end, " "), *value = skip_any(opening, end, "\\\"'");
    return (struct stretch){value, skip_until(value, end, value > opening ? "\"'\n" : " &,\"\n")};
}

void secret_add_text(struct buffer *out, const char *text, size_t length) {
    secret_sweep(out, text, length, secret_after);
}

static void add_string(struct buffer *out, const struct node *node) {
    AUTO_FREE char *text = node_text(node);
    AUTO_BUFFER clean = {0};
    secret_add_text(&clean, text, strlen(text));
    emit_string(out, clean.data, clean.length);
}

static bool is_secret_name(const struct node *node) {
    return node_is(node, NODE_STRING) && secret_name_may_be(node->text, node->length);
}

static void add_object(struct buffer *out, const struct node *object) {
    const bool is_secret_pair =
        is_secret_name(node_get(object, "key")) || is_secret_name(node_get(object, "name"));
    buffer_add_byte(out, '{');
    node_foreach_member (key, object) {
        buffer_add_text(out, key > object + 1 ? "," : "");
        add_string(out, key);
        buffer_add_byte(out, ':');
        AUTO_FREE char *name = node_text(key);
        if (secret_name_may_be(name, strlen(name)) || (is_secret_pair && text_is(name, "value")))
            buffer_add_text(out, "\"" REDACTED "\"");
        else
            secret_add_json(out, key + 1);
    }
    buffer_add_byte(out, '}');
}

void secret_add_json(struct buffer *out, const struct node *node) {
    if (node->type == NODE_OBJECT) {
        add_object(out, node);
    } else if (node->type == NODE_ARRAY && node->span == 3 && is_secret_name(node + 1)) {
        buffer_add_byte(out, '[');
        add_string(out, node + 1);
        buffer_add_text(out, ",\"" REDACTED "\"]");
    } else if (node->type == NODE_ARRAY) {
        buffer_add_byte(out, '[');
        node_foreach (item, node) {
            buffer_add_text(out, item > node + 1 ? "," : "");
            secret_add_json(out, item);
        }
        buffer_add_byte(out, ']');
    } else if (node->type == NODE_STRING) {
        add_string(out, node);
    } else {
        emit_node(out, node);
    }
}

bool secret_free_prose(const char *text, size_t length) {
    const char *end = text + length;
    if (skip_until(text, end, "{<=\"") < end || !utf8_valid(text, length))
        return false;
    for (const char *after; text < end; text = after + (after < end)) {
        after = skip_word(text, end);
        if (after > text && secret_name_may_be(text, (size_t)(after - text)))
            return false;
    }
    return true;
}
