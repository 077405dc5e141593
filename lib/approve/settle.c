#include "approve/settle.h"

#include "approve/execute.h"
#include "approve/fixes.h"
#include "judge/episode.h"
#include "ledger/lock.h"
#include "ledger/store.h"

#define DEFAULT_WAIT (15 * MINUTE)

/* One fix, with all that is known about it. */
struct standing {
    const char *id;
    struct fix fix;
    json_t *proposal;
    struct episode episode;
    int64_t wait;
};

/*
 * By the ledger's order, which no clock can confuse. A recovery counts from when it was received.
 */
static bool ended_before_fix(struct ledger *ledger, const struct standing *standing, bool *before,
                             struct error *error) {
    json_auto_t *recovery = NULL;
    int64_t approved, received;
    if (!store_load(ledger, "event", standing->episode.ending.text, &recovery, error) ||
        !store_position(ledger, id_derive(standing->id, "approval").text, &approved, error) ||
        !store_position(ledger, field_text(recovery, "receipt"), &received, error))
        return false;
    *before = received > 0 && received < approved;
    return true;
}

static void conclude(json_t *verification, json_t *held, const char *reason) {
    json_object_set_new(verification, "held", held);
    field_set_text(verification, "reason", reason);
}

static bool judge_recovered(struct ledger *ledger, const struct standing *standing,
                            const json_t *execution, json_t *verification, struct error *error) {
    bool before;
    if (!ended_before_fix(ledger, standing, &before, error))
        return false;
    field_set_text(verification, "recovery", standing->episode.ending.text);
    if (before)
        conclude(verification, json_null(), "the alert had ended before the fix began");
    else if (!field_is(execution, "outcome", "done"))
        conclude(verification, json_null(), "the alert ended, but the fix had not run to its end");
    else
        conclude(verification, json_true(), "the alert ended after the fix began");
    return true;
}

static bool judge_unrecovered(struct ledger *ledger, const struct standing *standing,
                              json_t *verification, struct error *error) {
    json_auto_t *firing = NULL;
    if (!store_load(ledger, "event", standing->episode.firing.text, &firing, error))
        return false;
    AUTO_FREE char *reason =
        xformat("the alert had not ended %s after the fix", duration_format(standing->wait).text);
    if (standing->episode.state == EPISODE_UNKNOWN ||
        json_is_false(json_object_get(firing, "recovers")))
        conclude(verification, json_null(), "no recovery is ever sent for this alert");
    else
        conclude(verification, json_false(), reason);
    return true;
}

static bool verify(struct ledger *ledger, const struct standing *standing, json_t *made,
                   struct error *error) {
    const char *id = standing->id;
    json_auto_t *execution = NULL;
    json_auto_t *verification =
        record_following("verification", id_derive(id, "verification").text, standing->proposal);
    field_set_text(verification, "proposal", id);
    field_set_text(verification, "execution", id_derive(id, "execution").text);
    return store_load(ledger, "execution", id_derive(id, "execution").text, &execution, error) &&
           (standing->episode.state == EPISODE_RECOVERED
                ? judge_recovered(ledger, standing, execution, verification, error)
                : judge_unrecovered(ledger, standing, verification, error)) &&
           fix_save(ledger, id, FIX_VERIFIED, NULL, error) &&
           store_tree(ledger, verification, error) && json_array_append(made, verification) == 0;
}

static bool settle_interrupted(struct ledger *ledger, struct standing *standing, json_t *made,
                               struct error *error) {
    AUTO_CLAIM claim = CLAIM_NONE;
    json_auto_t *execution = NULL;
    if (!claim_try(&claim, ledger_folder(ledger), FIX_CLAIM, standing->id, error))
        return false;
    return !claim_held(&claim) ||
           (execute_settle(ledger, standing->proposal, standing->fix.steps, &execution, error) &&
            json_array_append(made, execution) == 0 &&
            fix_load(ledger, standing->id, &standing->fix, error));
}

static bool settle_one(struct ledger *ledger, struct standing *standing, json_t *made,
                       struct error *error) {
    if (!ledger_begin(ledger, error) || !fix_load(ledger, standing->id, &standing->fix, error) ||
        !store_load(ledger, "proposal", standing->id, &standing->proposal, error) ||
        !episode_load(ledger, field_text(standing->proposal, "episode"), &standing->episode, error))
        return false;
    if (standing->proposal == NULL)
        return true; /* The ledger was tampered with, which is for verify to say. */
    if (standing->fix.state == FIX_RUNNING && !settle_interrupted(ledger, standing, made, error))
        return false;
    const bool due = standing->episode.state == EPISODE_RECOVERED ||
                     clock_now() - standing->fix.changed_at >= standing->wait;
    return standing->fix.state != FIX_ENDED || !due || verify(ledger, standing, made, error);
}

bool settle_fixes(struct ledger *ledger, const struct config *config, json_t *made,
                  struct error *error) {
    AUTO_LIST proposals = {0};
    bool settled = fixes_unsettled(ledger, &proposals, error);
    for (size_t i = 0; settled && i < proposals.count; i++) {
        struct standing standing = {
            .id = proposals.items[i],
            .wait = config_duration(config_find(config, "approve", ""), "wait", DEFAULT_WAIT)};
        settled = settle_one(ledger, &standing, made, error);
        fix_release(&standing.fix);
        json_decref(standing.proposal);
    }
    return settled;
}
