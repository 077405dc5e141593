#include "finding/result.h"

#include "record/record.h"

#include <stdlib.h>

static const char *const status_names[] = {"passed", "failed", "broken", "skipped"};

void result_release(struct check_result *result) {
    free(result->name);
    json_decref(result->findings);
    buffer_release(&result->output);
    *result = (struct check_result){0};
}

void result_add_finding(struct check_result *result, const struct finding *finding) {
    if (result->findings == NULL)
        result->findings = json_array();
    json_array_append_new(result->findings, finding_record(finding));
}

void result_worsen(struct check_result *result, enum result_status status) {
    if (status != RESULT_SKIPPED && (result->status == RESULT_SKIPPED || status > result->status))
        result->status = status;
}

const char *result_status_name(enum result_status status) {
    return status_names[status];
}

bool result_is_bad(const struct check_result *result) {
    return result->status == RESULT_FAILED || result->status == RESULT_BROKEN;
}

static json_t *summary_of(const struct check_result *result) {
    const struct buffer *output = &result->output;
    json_t *tree = json_object();
    field_set_text(tree, "name", result->name);
    field_set_text(tree, "status", result_status_name(result->status));
    field_set_integer(tree, "ms", result->duration);
    field_set_integer(tree, "exit", result->exit_status);
    field_set_integer(tree, "findings", (int64_t)json_array_size(result->findings));
    json_object_set_new(tree, "output",
                        output->length > 0 ? tree_bytes(output->data, output->length)
                                           : json_null());
    return tree;
}

json_t *result_to_tree(const struct check_result *result) {
    json_t *tree = summary_of(result);
    json_object_set(tree, "findings", result->findings != NULL ? result->findings : json_null());
    return tree;
}

bool result_from_tree(struct check_result *result, const json_t *tree) {
    for (size_t i = 0; i < COUNT(status_names); i++) {
        if (!field_is(tree, "status", status_names[i]))
            continue;
        json_t *findings = json_object_get(tree, "findings");
        result_release(result);
        result->name = xstrdup(field_text(tree, "name"));
        result->status = (enum result_status)i;
        result->duration = field_integer(tree, "ms");
        result->exit_status = (int)field_integer(tree, "exit");
        result->findings = json_is_array(findings) ? json_incref(findings) : NULL;
        buffer_add_text(&result->output, field_text(tree, "output"));
        return true;
    }
    return false;
}

bool check_run_passed(const struct check_run *run) {
    for (size_t i = 0; i < run->count; i++) {
        if (result_is_bad(&run->results[i]))
            return false;
    }
    return true;
}

json_t *check_run_record(const struct check_run *run) {
    json_t *record = record_new("checkrun", id_fresh().text), *results = json_array();
    for (size_t i = 0; i < run->count; i++)
        json_array_append_new(results, summary_of(&run->results[i]));
    field_set_text(record, "name", run->name);
    field_set_text(record, "status", check_run_passed(run) ? "passed" : "failed");
    field_set_integer(record, "ms", run->duration);
    json_object_set_new(record, "results", results);
    return record;
}
