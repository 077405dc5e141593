/*
 * A fix holds a claim on each of its hosts from first to last. They are taken all at once, in turn,
 * so two fixes cannot each hold what the other waits for.
 */
#include "approve/execute.h"

#include "approve/allow.h"
#include "approve/decision.h"
#include "approve/delegate.h"
#include "approve/fixes.h"
#include "approve/freeze.h"
#include "approve/progress.h"
#include "approve/quorum.h"
#include "approve/signature.h"
#include "approve/step.h"
#include "base/file.h"
#include "base/stop.h"
#include "ledger/lock.h"
#include "ledger/node.h"
#include "ledger/state.h"
#include "ledger/store.h"
#include "record/proposal.h"

#include <fcntl.h>
#include <stdlib.h>

#define HOST_CLAIM "fixing"

enum { LOOK_MILLISECONDS = 50 };

struct run {
    struct ledger *ledger;
    const json_t *proposal;
    json_t *approval;
    struct config config;
    struct node_key key; /* Loaded only if we must vouch. */
    struct list hosts;
    struct claim *claims; /* As many as are held, in the order of the hosts. */
    size_t held;
};

static void let_hosts_go(struct run *run) {
    while (run->held > 0)
        claim_release(&run->claims[--run->held]);
}

static void run_release(struct run *run) {
    let_hosts_go(run);
    free(run->claims);
    list_release(&run->hosts);
    config_release(&run->config);
    node_key_release(&run->key);
}

static void list_hosts(struct run *run) {
    for (size_t i = 0; proposal_step(run->proposal, i) != NULL; i++) {
        const char *host = field_text(proposal_step(run->proposal, i), "host");
        if (!list_has(&run->hosts, host))
            list_add(&run->hosts, host);
    }
    run->claims = xalloc(run->hosts.count + 1, sizeof *run->claims);
}

/* Takes them all; or none, and names one that another fix holds. */
static bool claim_hosts(struct run *run, const char **busy, struct error *error) {
    for (*busy = NULL; run->held < run->hosts.count; run->held++) {
        const char *host = run->hosts.items[run->held];
        if (!claim_try(&run->claims[run->held], ledger_folder(run->ledger), HOST_CLAIM, host,
                       error))
            return false;
        if (!claim_held(&run->claims[run->held])) {
            *busy = host;
            let_hosts_go(run);
            break;
        }
    }
    return true;
}

static bool wait_for_host(const struct run *run, const char *host, struct error *error) {
    AUTO_CLOSE int locks = state_open(ledger_folder(run->ledger), STATE_LOCKS, O_RDWR, error);
    for (int looks = 0; locks >= 0 && claim_is_taken(locks, HOST_CLAIM, host); looks++) {
        if (!decision_may_run(run->ledger, &run->config, run->proposal, error) ||
            !signature_check_time(run->approval, &run->config, error))
            return false;
        if (stop_requested())
            return fail(error, EX_TEMPFAIL, "stopped while another fix ran on %s", host);
        if (looks == 10 && field_is(run->approval, "proof", "key"))
            complain("waiting: another fix is running on %s", host);
        poll(NULL, 0, LOOK_MILLISECONDS);
    }
    return locks >= 0;
}

/* What can change while we are out of turn. It returns holding the turn. */
static bool check_in_turn(const struct run *run, struct error *error) {
    return ledger_begin(run->ledger, error) &&
           signature_check_time(run->approval, &run->config, error) &&
           nonce_check_unused(run->ledger, field_text(run->approval, "nonce"), error) &&
           decision_may_run(run->ledger, &run->config, run->proposal, error);
}

/* Returns holding the turn, with the hosts claimed unless the approval became an endorsement. */
static bool admit(struct run *run, const char *config_path, struct error *error) {
    for (;;) {
        const char *busy;
        config_release(&run->config);
        if (!config_load(&run->config, config_path, error) ||
            !signature_check(run->approval, run->proposal, &run->config, error) ||
            !quorum_count(run->ledger, &run->config, run->proposal, run->approval, error) ||
            !check_in_turn(run, error))
            return false;
        if (field_is(run->approval, "decision", "endorsed"))
            return true;
        if (!claim_hosts(run, &busy, error))
            return false;
        if (busy == NULL)
            return true;
        ledger_rollback(run->ledger);
        if (!wait_for_host(run, busy, error))
            return false;
    }
}

static bool make_durable(struct ledger *ledger, struct error *error) {
    return ledger_commit(ledger, error) && ledger_sync(ledger, error);
}

/* An executor will want our word for a step that we run before one of its own. */
static bool must_vouch(const struct run *run) {
    bool ours = false;
    for (size_t i = 0; proposal_step(run->proposal, i) != NULL; i++) {
        if (!delegate_is_needed(&run->config, proposal_step(run->proposal, i)))
            ours = true;
        else if (ours)
            return true;
    }
    return false;
}

static void run_here(const struct run *run, struct commission *commission, size_t place,
                     json_t *step) {
    step_run(step, allow_find(&run->config, step), NULL);
    AUTO_FREE char *voucher =
        must_vouch(run)
            ? step_vouch(&run->key, run->proposal, field_text(run->approval, "nonce"), place, step)
            : NULL;
    json_array_append_new(commission->vouchers, tree_string(voucher));
}

/* A freeze is looked for in the turn that marks the step as begun, so none can slip between. */
static bool run_steps(const struct run *run, struct commission *commission, json_t *steps,
                      struct error *error) {
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        if (!ledger_begin(run->ledger, error))
            return false;
        if (!freeze_check(run->ledger, error)) {
            progress_stop(step, "not started", error->message);
            json_object_set_new(step, "frozen", json_true());
            return error->status == EX_NOPERM;
        }
        field_set_text(step, "state", "unknown"); /* What a crash from here on will leave. */
        if (!fix_save(run->ledger, field_text(run->proposal, "id"), FIX_RUNNING, steps, error) ||
            !make_durable(run->ledger, error))
            return false;
        if (delegate_is_needed(&run->config, step))
            delegate_run(commission, i, step);
        else
            run_here(run, commission, i, step);
        if (!progress_succeeded(step))
            break;
    }
    return true;
}

static bool record_refusal(const struct run *run, json_t *steps, json_t **execution,
                           struct error *error) {
    *execution = progress_report(id_fresh().text, run->proposal, run->approval, steps);
    field_set_text(*execution, "approval", NULL);
    json_object_set_new(*execution, "still_waiting", json_true());
    return store_tree(run->ledger, *execution, error);
}

static bool carry_out(struct run *run, json_t **execution, struct error *error) {
    json_auto_t *steps = progress_new(run->proposal);
    json_auto_t *endorsement = NULL;
    if (!store_load(run->ledger, "approval", field_text(run->approval, "endorsement"), &endorsement,
                    error))
        return false;
    ledger_rollback(run->ledger);
    if (must_vouch(run) && !node_key_load(&run->key, ledger_folder(run->ledger), error))
        return fail(error, EX_CONFIG, "%s", error->message);
    AUTO_COMMISSION commission =
        commission_new(&run->config, run->proposal, run->approval, endorsement);
    if (!delegate_ask_ahead(&commission, steps))
        return record_refusal(run, steps, execution, error);

    /* The claim is taken in turn, so whoever finds it held also finds the decision that it guards.
     */
    AUTO_CLAIM claim = CLAIM_NONE;
    if (!check_in_turn(run, error) || !claim_try(&claim, ledger_folder(run->ledger), FIX_CLAIM,
                                                 field_text(run->proposal, "id"), error))
        return false;
    if (!claim_held(&claim))
        return fail(error, EX_TEMPFAIL, "another process holds this proposal; try again");
    step_see_through();
    return store_tree(run->ledger, run->approval, error) &&
           nonce_spend(run->ledger, field_text(run->approval, "nonce"), error) &&
           run_steps(run, &commission, steps, error) &&
           progress_settle(run->ledger, run->proposal, steps, execution, error) &&
           ledger_commit(run->ledger, error);
}

bool execute_fix(struct ledger *ledger, const char *config_path, const json_t *proposal,
                 json_t *approval, json_t **execution, struct error *error) {
    AUTO(run_release)
    struct run run = {.ledger = ledger, .proposal = proposal, .approval = approval};
    list_hosts(&run);
    return admit(&run, config_path, error) &&
           (field_is(approval, "decision", "endorsed") ? quorum_keep(ledger, approval, error)
                                                       : carry_out(&run, execution, error)) &&
           make_durable(ledger, error);
}
