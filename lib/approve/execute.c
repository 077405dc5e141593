#include "approve/execute.h"

#include "approve/allow.h"
#include "approve/decision.h"
#include "approve/fixes.h"
#include "approve/quorum.h"
#include "approve/signature.h"
#include "ledger/lock.h"
#include "ledger/store.h"
#include "record/proposal.h"

#include <signal.h>

#define DEFAULT_STEP_TIMEOUT (10 * MINUTE)

static json_t *fresh_progress(const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    json_t *progress = json_array();
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_object();
        field_copy(step, json_array_get(steps, i), "argv");
        field_copy(step, json_array_get(steps, i), "host");
        field_set_text(step, "state", "not started");
        field_set_text(step, "exit", NULL);
        json_array_append_new(progress, step);
    }
    return progress;
}

static const char *outcome_of(const json_t *steps) {
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (!field_is(step, "state", "ran"))
            return "interrupted";
        if (field_integer(step, "exit") != 0)
            return "failed";
    }
    return "done";
}

bool execute_settle(struct ledger *ledger, const json_t *proposal, json_t *steps,
                    json_t **execution, struct error *error) {
    const char *id = field_text(proposal, "id");
    json_auto_t *approval = NULL;
    if (!store_load(ledger, "approval", id_derive(id, "approval").text, &approval, error))
        return false;
    *execution = record_following("execution", id_derive(id, "execution").text, proposal);
    field_set_text(*execution, "proposal", id);
    field_set_text(*execution, "approval", field_text(approval, "id"));
    field_copy(*execution, approval, "actor");
    field_copy(*execution, approval, "proof");
    field_copy(*execution, approval, "endorsed_by");
    field_copy(*execution, proposal, "digest");
    field_set_text(*execution, "outcome", outcome_of(steps));
    json_object_set(*execution, "steps", steps);
    return fix_save(ledger, id, FIX_ENDED, steps, error) && store_tree(ledger, *execution, error);
}

static void run_step(const struct config *config, json_t *step) {
    AUTO_LIST argv = {0};
    AUTO_RESULT result = {0};
    tree_to_list(json_object_get(step, "argv"), &argv);
    const int64_t timeout =
        config_duration(allow_find(config, &argv), "timeout", DEFAULT_STEP_TIMEOUT);
    process_run(&(struct process){.argv = argv.items, .timeout = timeout, .isolated = true},
                &result);
    field_set_text(step, "state", "ran");
    record_set_result(step, &result);
}

static bool run_steps(struct ledger *ledger, const struct config *config, const char *proposal,
                      json_t *steps, struct error *error) {
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        field_set_text(step, "state", "unknown"); /* What a crash from here on will leave. */
        if (!fix_save(ledger, proposal, FIX_RUNNING, steps, error) ||
            !ledger_commit(ledger, error) || !ledger_sync(ledger, error))
            return false;
        run_step(config, step);
        if (field_integer(step, "exit") != 0)
            break;
    }
    return true;
}

/*
 * Half a fix is worse than a whole one. The steps have their own session, and timeouts. A signal
 * that a worker catches stays caught, so that it stops once this fix has ended.
 */
static void see_it_through(void) {
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGPIPE};
    for (size_t i = 0; i < COUNT(ignored); i++) {
        struct sigaction now;
        if (sigaction(ignored[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL)
            signal(ignored[i], SIG_IGN);
    }
}

bool execute_fix(struct ledger *ledger, const struct config *config, const json_t *proposal,
                 json_t *approval, json_t **execution, struct error *error) {
    const char *id = field_text(proposal, "id");
    AUTO_CLAIM claim = CLAIM_NONE;
    if (!signature_check(approval, proposal, config, error) ||
        !quorum_count(ledger, config, proposal, approval, error) ||
        !decision_may_run(ledger, config, proposal, error))
        return false;
    if (field_is(approval, "decision", "endorsed"))
        return quorum_keep(ledger, approval, error) && ledger_commit(ledger, error) &&
               ledger_sync(ledger, error);
    /*
     * The claim is taken in turn, so whoever finds it held also finds the decision that it guards.
     */
    if (!claim_try(&claim, config->state, FIX_CLAIM, id, error))
        return false;
    if (!claim_held(&claim))
        return fail(error, EX_TEMPFAIL, "another process holds this proposal; try again");
    see_it_through();
    json_auto_t *steps = fresh_progress(proposal);
    return store_tree(ledger, approval, error) && run_steps(ledger, config, id, steps, error) &&
           execute_settle(ledger, proposal, steps, execution, error) &&
           ledger_commit(ledger, error) && ledger_sync(ledger, error);
}
