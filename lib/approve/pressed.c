#include "approve/pressed.h"

#include "approve/approver.h"
#include "approve/decision.h"
#include "approve/execute.h"
#include "approve/quorum.h"
#include "approve/signature.h"
#include "base/stop.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "press/press.h"

struct desk {
    struct ledger *ledger;
    const struct config *config;
};

static bool load_target(struct ledger *ledger, const json_t *press, json_t **proposal,
                        struct error *error) {
    return decision_load_version(ledger, field_text(press, "target"), field_text(press, "digest"),
                                 proposal, error);
}

static json_t *decision_by_press(const struct config *config, const json_t *proposal,
                                 const json_t *press, const char *decision) {
    const char *actor = field_text(press, "actor"), *person = approver_of_actor(config, actor);
    json_t *approval = decision_new(proposal, decision);
    json_object_del(approval, "user");
    field_set_text(approval, "actor", person != NULL ? person : actor);
    field_set_text(approval, "via", actor);
    field_set_text(approval, "press", field_text(press, "id"));
    field_copy(approval, press, "channel");
    return approval;
}

static bool act(void *state, const json_t *press, struct loop *loop, struct error *error) {
    const struct desk *desk = state;
    json_auto_t *proposal = NULL;
    if (!load_target(desk->ledger, press, &proposal, error))
        return false;
    if (field_is(press, "action", "approve"))
        return decision_may_press(desk->ledger, desk->config, proposal, field_text(press, "actor"),
                                  error) &&
               sql_write(desk->ledger, error, "INSERT INTO queued_presses VALUES (?, ?)", "tt",
                         field_text(press, "id"), desk->config->path);
    json_auto_t *rejection = decision_by_press(desk->config, proposal, press, "rejected");
    field_set_text(rejection, "reason", json_string_value(json_object_get(press, "text")));
    if (!decision_reject(desk->ledger, proposal, rejection, error))
        return false;
    loop_print(loop, rejection);
    return true;
}

bool approve_take_press(struct ledger *ledger, const struct config *config,
                        const struct record *line, struct loop *loop, struct error *error) {
    return press_take(ledger, line, "approve reject", act, &(struct desk){ledger, config}, loop,
                      error);
}

static bool list_queued(struct ledger *ledger, const struct config *config, struct list *presses,
                        struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT press FROM queued_presses WHERE config = ? ORDER BY rowid", "t",
                  config->path);
    while (rows_next(&rows))
        list_add(presses, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool approve_has_queued(struct ledger *ledger, const struct config *config, bool *any,
                        struct error *error) {
    AUTO_LIST presses = {0};
    const bool listed = list_queued(ledger, config, &presses, error);
    *any = presses.count > 0;
    return listed;
}

/* A worker may have died between storing the approval and clearing the queue. */
static bool has_counted(struct ledger *ledger, const json_t *press, bool *counted,
                        struct error *error) {
    const char *id = field_text(press, "id"), *proposal = field_text(press, "target");
    json_auto_t *approval = NULL;
    int64_t endorsed;
    if (!store_load(ledger, "approval", id_derive(proposal, "approval").text, &approval, error) ||
        !store_position(ledger, quorum_endorsement_id(proposal, id).text, &endorsed, error))
        return false;
    *counted = endorsed > 0 || field_is(approval, "press", id);
    return true;
}

/* What goes wrong with the rules or the key is the person's to hear, and no reason to try again. */
static bool refuse_for_fault(const char *what, struct error *error) {
    complain("%s", error->message);
    return fail(error, EX_NOPERM, "%s, so no press can approve; the pipeline's log says why", what);
}

static bool carry_out(const struct desk *desk, const json_t *press, json_t *made,
                      struct error *error) {
    AUTO_CONFIG rules = {0};
    json_auto_t *proposal = NULL;
    json_auto_t *execution = NULL;
    if (!config_load(&rules, desk->config->path, error))
        return refuse_for_fault("the configuration is broken", error);
    if (!load_target(desk->ledger, press, &proposal, error) ||
        !decision_may_press(desk->ledger, &rules, proposal, field_text(press, "actor"), error))
        return false;
    json_auto_t *approval = decision_by_press(&rules, proposal, press, "approved");
    if (!signature_countersign(approval, proposal, press, &rules, error))
        return refuse_for_fault("the node's key cannot be used", error);
    if (!execute_fix(desk->ledger, rules.path, proposal, approval, &execution, error))
        return error->status == EX_CONFIG && refuse_for_fault("the configuration is broken", error);
    if (!execute_left_waiting(execution))
        json_array_append(made, approval);
    json_array_append(made, execution);
    return true;
}

static bool decide(const struct desk *desk, const char *id, json_t *made, struct error *error) {
    json_auto_t *press = NULL;
    json_auto_t *reject = NULL;
    bool counted;
    if (!store_load(desk->ledger, "press", id, &press, error) ||
        !has_counted(desk->ledger, press, &counted, error))
        return false;
    if (press == NULL || counted || carry_out(desk, press, made, error))
        return true;
    const struct error cause = *error;
    return cause.status == EX_NOPERM &&
           press_refuse(desk->ledger, press, cause.message, &reject, error) &&
           json_array_append(made, reject) == 0;
}

static bool work_on(const struct desk *desk, const char *id, struct error *error) {
    AUTO_CLAIM claim = CLAIM_NONE;
    AUTO_LIST queued = {0};
    json_auto_t *made = json_array();
    if (!claim_try(&claim, desk->config->state, "press", id, error) ||
        !list_queued(desk->ledger, desk->config, &queued, error))
        return false;
    if (!claim_held(&claim) || !list_has(&queued, id)) /* Another pipeline has it, or had. */
        return true;
    if (!decide(desk, id, made, error) ||
        !sql_write(desk->ledger, error, "DELETE FROM queued_presses WHERE press = ?", "t", id) ||
        !ledger_commit(desk->ledger, error))
        return false;
    for (size_t i = 0; i < json_array_size(made); i++)
        crew_print(json_array_get(made, i));
    return true;
}

bool approve_drain(struct ledger *ledger, const struct config *config, struct error *error) {
    AUTO_LIST presses = {0};
    bool drained = list_queued(ledger, config, &presses, error);
    for (size_t i = 0; drained && i < presses.count && !stop_requested(); i++)
        drained = work_on(&(struct desk){ledger, config}, presses.items[i], error);
    return drained || (stop_requested() && error->status == EX_TEMPFAIL); /* It stays queued. */
}
