#include "record/proposal.h"

#include "json/field.h"

#include <sys/utsname.h>

struct digest_text proposal_digest(const json_t *proposal) {
    json_auto_t *covered = json_object();
    field_copy(covered, proposal, "episode");
    field_copy(covered, proposal, "steps");
    AUTO_FREE char *text = json_dumps(covered, JSON_COMPACT | JSON_SORT_KEYS);
    return digest_hex(digest_of(text, strlen(text)));
}

struct id proposal_local_host(void) {
    struct utsname system;
    return id_from(uname(&system) == 0 ? system.nodename : "localhost");
}

void record_set_result(json_t *record, const struct process_result *result) {
    field_set_integer(record, "exit", result->exit_status);
    if (result->timed_out)
        json_object_set_new(record, "timed_out", json_true());
    field_set_integer(record, "duration_ms", result->duration);
    json_object_set_new(record, "output", tree_bytes(result->output.data, result->output.length));
    json_object_set_new(record, "errors", tree_bytes(result->errors.data, result->errors.length));
}
