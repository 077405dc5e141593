#include "job/capture.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/environment.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define INPUT_PATIENCE SECOND
#define CLEANING_PATIENCE SECOND

enum {
    PAYLOAD_LIMIT = 16 * 1024 * 1024,
    NAME_LIMIT = 128,
    STRING_LIMIT = 16 * 1024,
    BODY_LIMIT = 256 * 1024,
    VALUE_COST = 16, /* So that a mass of small values spends the limit too. */
};

/* What is past the limit is read and dropped: Codex counts a failed write as a failed hook. */
void capture_read(struct buffer *payload) {
    const int64_t deadline = clock_elapsed() + INPUT_PATIENCE;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    const bool is_typed = isatty(STDIN_FILENO);
    for (int64_t left = INPUT_PATIENCE; !is_typed && left > 0 && poll(&input, 1, (int)left) > 0;
         left = deadline - clock_elapsed()) {
        const ssize_t got = read_into(STDIN_FILENO, payload, 65536);
        if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN))
            break;
        if (payload->length > PAYLOAD_LIMIT)
            buffer_cut(payload, PAYLOAD_LIMIT);
    }
    utf8_convert(payload);
}

static const struct node *scan(struct scanner *scanner, const struct buffer *payload) {
    return scan_value(scanner, buffer_text(payload), payload->length) == SCAN_DONE &&
                   node_is(scanner->nodes, NODE_OBJECT)
               ? scanner->nodes
               : NULL;
}

json_t *capture_names(const struct buffer *payload) {
    AUTO_SCANNER scanner = {0};
    AUTO_LIST keys = {0};
    const struct node *root = scan(&scanner, payload);
    json_t *names = json_object();
    list_split(&keys, CAPTURE_NAMES, " ");
    for (size_t i = 0; i < keys.count; i++) {
        const struct node *value = node_get(root, keys.items[i]);
        if (node_is(value, NODE_STRING) && value->length <= NAME_LIMIT)
            json_object_set_new(names, keys.items[i], tree_from_node(value));
    }
    return names;
}

struct cleaning {
    struct redactor redactor;
    int64_t room;
    int64_t deadline; /* Some text is slow to redact; better to lose it than the callback. */
};

static char *clean_text(struct cleaning *cleaning, const char *text) {
    const int64_t room = cleaning->room > 0 ? cleaning->room : 0;
    char *clean =
        redact(&cleaning->redactor, text, room < STRING_LIMIT ? (size_t)room : STRING_LIMIT);
    cleaning->room = clock_elapsed() < cleaning->deadline ? room - (int64_t)strlen(clean) : 0;
    return clean;
}

static json_t *clean_value(struct cleaning *cleaning, json_t *value);

static json_t *clean_object(struct cleaning *cleaning, json_t *object) {
    json_t *clean = json_object(), *member;
    const char *key;
    json_object_foreach (object, key, member) {
        if (cleaning->room <= 0)
            break;
        AUTO_FREE char *name = clean_text(cleaning, key);
        json_object_set_new(clean, name,
                            redact_name_is_secret(&cleaning->redactor, key)
                                ? json_string(REDACTED)
                                : clean_value(cleaning, member));
    }
    return clean;
}

static json_t *clean_value(struct cleaning *cleaning, json_t *value) {
    cleaning->room -= VALUE_COST;
    if (json_is_object(value))
        return clean_object(cleaning, value);
    if (json_is_string(value)) {
        AUTO_FREE char *clean = clean_text(cleaning, json_string_value(value));
        return tree_string(clean);
    }
    if (!json_is_array(value))
        return json_incref(value);
    json_t *clean = json_array();
    for (size_t i = 0; i < json_array_size(value) && cleaning->room > 0; i++)
        json_array_append_new(clean, clean_value(cleaning, json_array_get(value, i)));
    return clean;
}

json_t *capture_body(const struct buffer *payload, const char *token) {
    AUTO_SCANNER scanner = {0};
    const struct node *root = scan(&scanner, payload);
    json_auto_t *body =
        root != NULL ? tree_from_node(root) : tree_bytes(buffer_text(payload), payload->length);
    struct cleaning cleaning = {.room = BODY_LIMIT,
                                .deadline = clock_elapsed() + CLEANING_PATIENCE};
    list_add(&cleaning.redactor.secrets, token);
    environment_teach(&cleaning.redactor);
    json_t *clean = clean_value(&cleaning, body);
    redactor_release(&cleaning.redactor);
    return clean;
}
