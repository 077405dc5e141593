#include "record/record.h"

#include "base/clock.h"
#include "json/emit.h"

#include <errno.h>

/* A reject must itself fit on a line, though escaping can make its input six times as long. */
enum { REJECTED_INPUT_LIMIT = RECORD_LINE_LIMIT / 7 };

static bool copy_name(char *name, size_t size, const struct node *node) {
    if (!node_is(node, NODE_STRING) || node->length == 0)
        return false;
    AUTO_FREE char *decoded = node->plain ? NULL : node_text(node);
    const size_t length = decoded != NULL ? strlen(decoded) : node->length;
    if (length >= size)
        return false;
    memcpy(name, decoded != NULL ? decoded : node->text, length);
    name[length] = '\0';
    return true;
}

bool record_recognise(struct record *record, const struct node *root) {
    if (!copy_name(record->kind, sizeof record->kind, node_get(root, "kind")) ||
        !copy_name(record->id.text, sizeof record->id.text, node_get(root, "id")) ||
        !node_is(node_get(root, "at"), NODE_STRING))
        return false;
    record->root = root;
    record->line = root->text;
    record->length = root->length;
    return true;
}

const char *record_read(struct record *record, struct scanner *scanner, const char *line,
                        size_t length) {
    const char *fault = scan_whole(scanner, line, length);
    if (fault != NULL || record_recognise(record, scanner->nodes))
        return fault;
    return "not a record: it lacks kind, id or at (hook-adapt makes records of payloads)";
}

struct id record_id_in(const struct record *record, const char *key) {
    struct id id;
    if (!copy_name(id.text, sizeof id.text, node_get(record->root, key)))
        id.text[0] = '\0';
    return id;
}

void record_begin(struct buffer *out, const char *kind, const char *id, int64_t at) {
    buffer_add_byte(out, '{');
    emit_text(out, "kind", kind);
    emit_text(out, "id", id);
    emit_text(out, "at", time_format(at).text);
}

static bool is_changed(const json_t *changes, const struct node *key) {
    if (key->plain)
        return json_object_getn(changes, key->text, key->length) != NULL;
    AUTO_FREE char *name = node_text(key);
    return json_object_get(changes, name) != NULL;
}

void record_amend(struct buffer *out, const struct record *record, const json_t *changes) {
    char separator = '{';
    node_foreach_member (key, record->root) {
        if (is_changed(changes, key))
            continue;
        buffer_add_byte(out, separator);
        emit_node(out, key);
        buffer_add_byte(out, ':');
        emit_node(out, key + 1);
        separator = ',';
    }
    if (json_object_size(changes) == 0) {
        buffer_add_byte(out, '}');
        return;
    }
    const size_t brace = out->length;
    tree_write(out, changes);
    out->data[brace] = separator;
}

void record_reject(struct buffer *out, const char *cause, const char *reason, const char *input,
                   size_t length) {
    const struct id id = cause != NULL ? id_derive(cause, reason) : id_fresh();
    record_begin(out, "reject", id.text, clock_now());
    emit_text(out, "program", program_invocation_short_name);
    if (cause != NULL)
        emit_text(out, "cause", cause);
    emit_text(out, "reason", reason);
    if (length > REJECTED_INPUT_LIMIT) {
        emit_integer(out, "cut_bytes", (int64_t)(length - REJECTED_INPUT_LIMIT));
        length = REJECTED_INPUT_LIMIT;
    }
    emit_bytes(out, "input", input, length);
    buffer_add_byte(out, '}');
}

json_t *record_new(const char *kind, const char *id) {
    json_t *record = json_object();
    field_set_text(record, "kind", kind);
    field_set_text(record, "id", id);
    field_set_text(record, "at", time_format(clock_now()).text);
    return record;
}

json_t *record_following(const char *kind, const char *id, const json_t *cause) {
    static const char *const context[] = {"episode", "source", "dialect", "fingerprint", "level",
                                          "title",   "rule",   "labels",  "url"};
    json_t *record = record_new(kind, id);
    for (size_t i = 0; i < COUNT(context); i++)
        field_copy(record, cause, context[i]);
    const json_t *verdict = json_object_get(cause, "verdict");
    field_copy(record, verdict != NULL ? verdict : cause, "importance");
    field_copy(record, verdict != NULL ? verdict : cause, "type");
    return record;
}
