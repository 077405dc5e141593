#include "dialect/secret.h"

#include "base/text.h"
#include "base/utf8.h"
#include "dialect/value.h"
#include "json/emit.h"

#include <ctype.h>

#define BLANK "[redacted]"

enum { NAME_SIZE = 96 };

/* Both are spelled in lower case with no punctuation. A check's uuid lets anyone ping it. */
static const char *const secret_parts[] = {
    "token",      "secret",     "password",       "passwd",        "passphrase", "apikey",
    "accesskey",  "privatekey", "integrationkey", "authorization", "routingkey", "cookie",
    "credential", "signature",  "subscribeurl",   "webhookurl",
};
static const char secret_names[] = "auth bearer challenge dsn env headers pass pwd sig variables "
                                   "uuid badgeurl pauseurl pingurl resumeurl updateurl";

static bool names_secret(const char *text, size_t length) {
    char name[NAME_SIZE];
    value_squash(name, sizeof name, text, length);
    for (size_t i = 0; i < COUNT(secret_parts); i++) {
        if (strstr(name, secret_parts[i]) != NULL)
            return true;
    }
    return text_among(name, secret_names);
}

static const char *skip_any(const char *at, const char *end, const char *characters) {
    while (at < end && *at != '\0' && strchr(characters, *at) != NULL)
        at++;
    return at;
}

static const char *skip_until(const char *at, const char *end, const char *characters) {
    while (at < end && strchr(characters, *at) == NULL)
        at++;
    return at;
}

static const char *skip_word(const char *at, const char *end) {
    while (at < end && (isalnum((unsigned char)*at) || *at == '_' || *at == '-'))
        at++;
    return at;
}

struct stretch {
    const char *start;
    const char *end;
};

/* The secret that a word introduces, or an empty stretch. "token: expired" is prose, and stays. */
static struct stretch secret_after(const char *word, const char *at, const char *end) {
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
    if (!is_bearer && !(assigns && names_secret(word, length)))
        return (struct stretch){at, at};
    const char *opening = skip_any(sign + 1, end, " "), *value = skip_any(opening, end, "\\\"'");
    return (struct stretch){value, skip_until(value, end, value > opening ? "\"'\n" : " &,\"\n")};
}

void secret_add_text(struct buffer *out, const char *text, size_t length) {
    const char *end = text + length, *unwritten = text;
    while (text < end) {
        const char *word = text;
        text = skip_word(word, end);
        if (text == word) {
            text++;
            continue;
        }
        const struct stretch secret = secret_after(word, text, end);
        if (secret.end > secret.start) {
            buffer_add(out, unwritten, (size_t)(secret.start - unwritten));
            buffer_add_text(out, BLANK);
            unwritten = text = secret.end;
        }
    }
    buffer_add(out, unwritten, (size_t)(end - unwritten));
}

static void add_string(struct buffer *out, const struct node *node) {
    AUTO_FREE char *text = node_text(node);
    AUTO_BUFFER clean = {0};
    secret_add_text(&clean, text, strlen(text));
    emit_string(out, clean.data, clean.length);
}

static bool is_secret_name(const struct node *node) {
    return node_is(node, NODE_STRING) && names_secret(node->text, node->length);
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
        if (names_secret(name, strlen(name)) || (is_secret_pair && text_is(name, "value")))
            buffer_add_text(out, "\"" BLANK "\"");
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
        buffer_add_text(out, ",\"" BLANK "\"]");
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
        if (after > text && names_secret(text, (size_t)(after - text)))
            return false;
    }
    return true;
}
