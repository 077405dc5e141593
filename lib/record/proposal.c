#include "record/proposal.h"

#include "json/field.h"

#include <sys/utsname.h>

char *proposal_covered_text(const json_t *proposal) {
    json_auto_t *covered = json_object();
    field_copy(covered, proposal, "episode");
    field_copy(covered, proposal, "steps");
    return json_dumps(covered, JSON_COMPACT | JSON_SORT_KEYS);
}

struct digest_text proposal_digest(const json_t *proposal) {
    AUTO_FREE char *text = proposal_covered_text(proposal);
    return digest_hex(digest_of(text, strlen(text)));
}

bool proposal_check(const json_t *proposal, struct error *error) {
    if (proposal_step(proposal, 0) == NULL ||
        !field_is(proposal, "digest", proposal_digest(proposal).text))
        return fail(error, EX_NOPERM, "the proposal's steps are not those of its digest");
    const json_t *step;
    for (size_t i = 0; (step = proposal_step(proposal, i)) != NULL; i++) {
        AUTO_LIST argv = {0};
        if (!tree_to_list(json_object_get(step, "argv"), &argv) || argv.count == 0)
            return fail(error, EX_NOPERM, "step %zu has no command", i + 1);
        if (*field_text(step, "host") == '\0')
            return fail(error, EX_NOPERM, "step %zu names no host", i + 1);
    }
    return true;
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
