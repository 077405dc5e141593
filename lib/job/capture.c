#include "job/capture.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "secret/redact.h"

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

json_t *capture_body(const struct buffer *payload, const char *token) {
    AUTO_SCANNER scanner = {0};
    const struct node *root = scan(&scanner, payload);
    json_auto_t *body =
        root != NULL ? tree_from_node(root) : tree_bytes(buffer_text(payload), payload->length);
    AUTO(redactor_release) struct redactor redactor = {0};
    list_add(&redactor.secrets, token);
    redactor_learn_environment(&redactor);
    /* Some text is slow to redact; better to lose it than the callback. */
    const struct redact_bounds bounds = {.text = STRING_LIMIT,
                                         .total = BODY_LIMIT,
                                         .deadline = clock_elapsed() + CLEANING_PATIENCE,
                                         .checks_keys = true};
    return redact_tree_within(&redactor, body, bounds);
}
