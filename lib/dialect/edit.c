#include "dialect/edit.h"

#include "base/digest.h"
#include "base/text.h"
#include "base/url.h"
#include "dialect/severity.h"
#include "dialect/value.h"
#include "secret/payload.h"

#include <stdlib.h>

static char *text_of(const struct edit_subject *subject) {
    return subject->text->data + subject->start;
}

/* Takes the text out of the buffer, for an edit that writes it anew. The caller frees it. */
static char *take_text(const struct edit_subject *subject) {
    char *text = xstrdup(text_of(subject));
    buffer_cut(subject->text, subject->start);
    return text;
}

static void keep_after(const struct edit_subject *subject) {
    const char *found = strcasestr(text_of(subject), subject->argument);
    const char *end = subject->text->data + subject->text->length;
    value_keep(subject->text, subject->start,
               found != NULL ? found + strlen(subject->argument) : end, end);
}

static void keep_before(const struct edit_subject *subject) {
    const char *found = strcasestr(text_of(subject), subject->argument);
    if (found != NULL)
        value_keep(subject->text, subject->start, text_of(subject), found);
}

static void keep_first_line(const struct edit_subject *subject) {
    buffer_cut(subject->text, subject->start + strcspn(text_of(subject), "\r\n"));
}

static void drop_zero(const struct edit_subject *subject) {
    if (text_of(subject)[strspn(text_of(subject), "0.")] == '\0')
        buffer_cut(subject->text, subject->start);
}

/* The journal writes text that is not printable as a list of its bytes. */
static void join_bytes(const struct edit_subject *subject) {
    if (!node_is(subject->node, NODE_ARRAY) || !node_is(subject->node + 1, NODE_NUMBER))
        return;
    buffer_cut(subject->text, subject->start);
    node_foreach (item, subject->node) {
        buffer_add_byte(subject->text, (char)strtol(item->text, NULL, 10));
    }
    value_repair(subject->text, subject->start);
}

static void drop_colours(const struct edit_subject *subject) {
    char *to = text_of(subject);
    for (const char *from = to; *from != '\0';) {
        const size_t length = text_starts(from, "\033[") ? 2 + strspn(from + 2, "0123456789;") : 0;
        if (length > 0 && (from[length] == 'm' || from[length] == 'K'))
            from += length + 1;
        else
            *to++ = *from++;
    }
    value_keep(subject->text, subject->start, text_of(subject), to);
}

static void redact(const struct edit_subject *subject) {
    if (node_is(subject->node, NODE_OBJECT))
        return; /* Writing it as JSON already did. */
    AUTO_FREE char *text = take_text(subject);
    AUTO_SCANNER scanner = {0};
    if (*text == '{' && scan_whole(&scanner, text, strlen(text)) == NULL)
        secret_add_json(subject->text, scanner.nodes);
    else
        secret_add_text(subject->text, text, strlen(text));
}

/* As CloudEvents' headers need: quotes off, then percent signs. */
static void unescape(const struct edit_subject *subject) {
    AUTO_FREE char *text = take_text(subject);
    const size_t length = strlen(text);
    const size_t quote = length > 1 && text[0] == '"' && text[length - 1] == '"';
    url_decode(subject->text, text + quote, length - 2 * quote);
    value_repair(subject->text, subject->start);
}

/*
 * What redacting hides may be all that tells two alerts apart, so each value counts, by its digest.
 */
static void add_identity(struct buffer *out, const struct node *value) {
    AUTO_BUFFER leaves = {0};
    for (const struct node *node = value; node < value + value->span; node++) {
        if (node->type != NODE_OBJECT && node->type != NODE_ARRAY)
            node_add_bytes(&leaves, node);
        buffer_add_byte(&leaves, '\n');
    }
    buffer_add_text(out, digest_hex(digest_of(leaves.data, leaves.length)).text);
}

static void drop_level(const struct edit_subject *subject) {
    if (!node_is(subject->node, NODE_OBJECT))
        return;
    buffer_cut(subject->text, subject->start);
    node_foreach_member (key, subject->node) {
        AUTO_FREE char *name = node_text(key);
        if (severity_is_key(name))
            continue;
        buffer_printf(subject->text, "%s=", name);
        add_identity(subject->text, key + 1);
        buffer_add_byte(subject->text, ' ');
    }
}

static const struct edit edits[] = {
    {.name = "after", .takes_argument = true, .apply = keep_after},
    {.name = "before", .takes_argument = true, .apply = keep_before},
    {.name = "bytes", .apply = join_bytes},
    {.name = "line", .apply = keep_first_line},
    {.name = "no-colour", .apply = drop_colours},
    {.name = "no-level", .apply = drop_level},
    {.name = "nonzero", .apply = drop_zero},
    {.name = "redact", .apply = redact},
    {.name = "unescape", .apply = unescape},
};

const struct edit *edit_find(const char *name, struct error *error) {
    for (size_t i = 0; i < COUNT(edits); i++) {
        if (text_is(edits[i].name, name))
            return &edits[i];
    }
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT(edits); i++)
        nearest_offer(&nearest, edits[i].name);
    error_set(error, EX_CONFIG, "unknown edit \":%s\"; the nearest is \":%s\"", name, nearest.best);
    return NULL;
}
