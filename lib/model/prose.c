#include "model/prose.h"

#include "base/text.h"
#include "secret/name.h"
#include "json/field.h"

#include <strings.h>

enum { TITLE_LIMIT = 400, LABEL_LIMIT = 200, MOST_LABELS = 40, MOST_BRACES = 64 };

static void set_clean(struct redactor *redactor, json_t *object, const char *key, const char *text,
                      size_t limit) {
    AUTO_FREE char *clean = redact(redactor, text, limit);
    if (*clean != '\0')
        field_set_text(object, key, clean);
}

static json_t *clean_labels(struct redactor *redactor, const json_t *event) {
    json_t *labels = json_object(), *value;
    const char *name;
    json_object_foreach (json_object_get(event, "labels"), name, value) {
        if (json_object_size(labels) == MOST_LABELS || !json_is_string(value))
            continue;
        AUTO_FREE char *clean_name = redact(redactor, name, LABEL_LIMIT);
        set_clean(redactor, labels, clean_name,
                  secret_name_is(clean_name) ? REDACTED : json_string_value(value), LABEL_LIMIT);
    }
    return labels;
}

json_t *prose_alert(struct redactor *redactor, const json_t *event, size_t body_limit) {
    static const char *const fields[] = {"source", "level", "rule", "title"};
    json_t *alert = json_object();
    for (size_t i = 0; i < COUNT(fields); i++)
        set_clean(redactor, alert, fields[i], field_text(event, fields[i]), TITLE_LIMIT);
    if (json_is_false(json_object_get(event, "level_stated")))
        json_object_del(alert, "level");
    if (body_limit > 0)
        set_clean(redactor, alert, "body", field_text(event, "body"), body_limit);
    json_object_set_new(alert, "labels", clean_labels(redactor, event));
    return alert;
}

void prose_fence_tree(struct buffer *out, const char *tag, const json_t *tree) {
    AUTO_FREE char *text = tree_text(tree);
    buffer_printf(out, "<%s>\n", tag);
    for (const char *at = text; *at != '\0'; at++)
        buffer_add(out, *at == '<' ? "\\u003c" : at, *at == '<' ? strlen("\\u003c") : 1);
    buffer_printf(out, "\n</%s>\n", tag);
}

/* All else stays as it is, since the model must be able to quote it. */
void prose_fence_text(struct buffer *out, const char *tag, const char *text) {
    buffer_printf(out, "<%s>\n", tag);
    for (const char *at = text; *at != '\0'; at++) {
        buffer_add_byte(out, *at);
        if (*at == '<' && strncasecmp(at + 1 + strspn(at + 1, " /"), tag, strlen(tag)) == 0)
            buffer_add_byte(out, '\\');
    }
    buffer_printf(out, "%s</%s>\n", text_ends(text, "\n") ? "" : "\n", tag);
}

const char *prose_past_thinking(const char *text) {
    const char *end =
        text_starts(text + strspn(text, " \r\n"), "<think>") ? strstr(text, "</think>") : NULL;
    return end != NULL ? end + strlen("</think>") : text;
}

json_t *prose_find_object(const char *text, const char *key) {
    AUTO_SCANNER scanner = {0};
    json_auto_t *found = NULL;
    const char *at = prose_past_thinking(text), *end = text + strlen(text);
    for (int tries = 0; (at = strchr(at, '{')) != NULL; tries++) {
        const bool scanned = scan_value(&scanner, at, (size_t)(end - at)) == SCAN_DONE;
        const bool is_answer = scanned && node_get(scanner.nodes, key) != NULL;
        if (tries == MOST_BRACES || (is_answer && found != NULL))
            return NULL;
        if (is_answer)
            found = tree_from_node(scanner.nodes);
        at += scanned ? scanner.used : 1;
    }
    return json_incref(found);
}
