#include "finding/finding.h"

#include "record/record.h"

#include <stdlib.h>

const char *finding_level_name(enum finding_level level) {
    static const char *const names[] = {"error", "warning", "note"};
    return names[level];
}

static void set_text(json_t *record, const char *key, const char *text) {
    field_set_text(record, key, text != NULL && *text != '\0' ? text : NULL);
}

static void set_position(json_t *record, const char *key, int64_t number) {
    json_object_set_new(record, key, number > 0 ? json_integer(number) : json_null());
}

json_t *finding_record(const struct finding *finding) {
    json_t *record = record_new("finding", id_fresh().text);
    set_text(record, "tool", finding->tool);
    set_text(record, "file", finding->file);
    set_position(record, "line", finding->line);
    set_position(record, "column", finding->column);
    set_text(record, "code", finding->code);
    field_set_text(record, "level", finding_level_name(finding->level));
    set_text(record, "message", finding->message);
    set_text(record, "advice", finding->advice);
    return record;
}

struct placed {
    json_t *record;
    const char *file;
    int64_t keys[3]; /* Its line, its column, and where it stood. */
};

static int compare_placed(const void *left, const void *right) {
    const struct placed *one = left, *other = right;
    int order = strcmp(one->file, other->file);
    for (size_t i = 0; i < COUNT(one->keys) && order == 0; i++)
        order = (one->keys[i] > other->keys[i]) - (one->keys[i] < other->keys[i]);
    return order;
}

void finding_sort(json_t *findings) {
    const size_t count = json_array_size(findings);
    if (count < 2)
        return;
    AUTO_FREE struct placed *all = xalloc(count, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        json_t *record = json_incref(json_array_get(findings, i));
        all[i] = (struct placed){
            .record = record,
            .file = field_text(record, "file"),
            .keys = {field_integer(record, "line"), field_integer(record, "column"), (int64_t)i}};
    }
    qsort(all, count, sizeof *all, compare_placed);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(findings, i, all[i].record);
}
