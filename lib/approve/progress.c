#include "approve/progress.h"

#include "approve/fixes.h"
#include "ledger/store.h"
#include "record/proposal.h"

json_t *progress_new(const json_t *proposal) {
    json_t *steps = json_array();
    for (size_t i = 0; proposal_step(proposal, i) != NULL; i++) {
        json_t *step = json_object();
        field_copy(step, proposal_step(proposal, i), "argv");
        field_copy(step, proposal_step(proposal, i), "host");
        field_set_text(step, "state", "not started");
        field_set_text(step, "exit", NULL);
        json_array_append_new(steps, step);
    }
    return steps;
}

void progress_stop(json_t *step, const char *state, const char *reason) {
    field_set_text(step, "state", state);
    field_set_text(step, "reason", reason);
}

bool progress_succeeded(const json_t *step) {
    return field_is(step, "state", "ran") && field_integer(step, "exit") == 0;
}

bool progress_has_begun(const json_t *steps) {
    const json_t *first = json_array_get(steps, 0);
    return field_is(first, "state", "ran") || field_is(first, "state", "unknown");
}

/* NULL if the step is no cause for the fix to have stopped. */
static const char *outcome_at(const json_t *step) {
    if (field_is(step, "state", "ran"))
        return progress_succeeded(step) ? NULL : "failed";
    if (field_is(step, "state", "not started"))
        return json_is_true(json_object_get(step, "frozen")) ? "frozen" : NULL;
    return field_is(step, "state", "refused") ? "refused" : "interrupted";
}

static void set_outcome(json_t *execution, const json_t *steps) {
    field_set_text(execution, "outcome", "done");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (outcome_at(step) != NULL) {
            field_set_text(execution, "outcome", outcome_at(step));
            field_copy(execution, step, "reason");
            return;
        }
        if (!progress_succeeded(step))
            field_set_text(execution, "outcome", "interrupted");
    }
}

json_t *progress_report(const char *id, const json_t *proposal, const json_t *approval,
                        json_t *steps) {
    json_t *execution = record_following("execution", id, proposal);
    field_set_text(execution, "proposal", field_text(proposal, "id"));
    field_set_text(execution, "approval", field_text(approval, "id"));
    field_copy(execution, approval, "actor");
    field_copy(execution, approval, "proof");
    field_copy(execution, approval, "endorsed_by");
    field_copy(execution, proposal, "digest");
    set_outcome(execution, steps);
    json_object_set(execution, "steps", steps);
    return execution;
}

bool progress_settle(struct ledger *ledger, const json_t *proposal, json_t *steps,
                     json_t **execution, struct error *error) {
    const char *id = field_text(proposal, "id");
    json_auto_t *approval = NULL;
    if (!store_load(ledger, "approval", id_derive(id, "approval").text, &approval, error))
        return false;
    *execution = progress_report(id_derive(id, "execution").text, proposal, approval, steps);
    return fix_save(ledger, id, FIX_ENDED, steps, error) && store_tree(ledger, *execution, error);
}
