#include "approve/decision.h"

#include "approve/allow.h"
#include "approve/approver.h"
#include "approve/fixes.h"
#include "base/text.h"
#include "base/user.h"
#include "judge/episode.h"
#include "ledger/latest.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "record/proposal.h"
#include "record/story.h"

#include <errno.h>
#include <unistd.h>

bool decision_find(struct ledger *ledger, const char *typed, json_t **proposal,
                   struct error *error) {
    struct id id;
    return query_resolve(ledger, "proposal", typed, &id, error) &&
           store_load(ledger, "proposal", id.text, proposal, error) &&
           (*proposal != NULL ||
            fail(error, EX_DATAERR, "the proposal %s cannot be read", id.text));
}

bool decision_load_version(struct ledger *ledger, const char *id, const char *digest,
                           json_t **proposal, struct error *error) {
    return store_load(ledger, "proposal", id, proposal, error) &&
           ((*proposal != NULL && text_is(proposal_digest(*proposal).text, digest)) ||
            fail(error, EX_NOPERM, "the proposal is no longer the one that the card showed"));
}

bool decision_standing(struct ledger *ledger, const json_t *proposal, const char **standing,
                       struct error *error) {
    static const char *const names[] = {[FIX_UNDECIDED] = "waiting",
                                        [FIX_REJECTED] = "rejected",
                                        [FIX_RUNNING] = "running",
                                        [FIX_ENDED] = "executed",
                                        [FIX_VERIFIED] = "verified"};
    AUTO_FIX fix = {0};
    struct episode episode;
    if (!fix_load(ledger, field_text(proposal, "id"), &fix, error) ||
        !episode_load(ledger, field_text(proposal, "episode"), &episode, error))
        return false;
    const bool over = episode.state == EPISODE_RECOVERED || episode.state == EPISODE_EXPIRED;
    *standing = (size_t)fix.state >= COUNT(names) || (fix.state == FIX_UNDECIDED && over)
                    ? "ended"
                    : names[fix.state];
    return true;
}

bool decision_check_waiting(struct ledger *ledger, const json_t *proposal, struct error *error) {
    const char *standing;
    int64_t decided;
    if (!decision_standing(ledger, proposal, &standing, error) ||
        !store_position(ledger, id_derive(field_text(proposal, "id"), "approval").text, &decided,
                        error))
        return false;
    if (decided > 0 && text_is(standing, "waiting")) /* The chain outranks the table of fixes. */
        standing = "decided";
    if (text_is(standing, "ended"))
        return fail(error, EX_NOPERM, "the alert has ended, so this proposal is void");
    return text_is(standing, "waiting") ||
           fail(error, EX_NOPERM, "this proposal is already %s, and a proposal is decided once",
                standing);
}

static bool check_step(const struct config *config, const json_t *step, struct error *error) {
    AUTO_LIST argv = {0};
    if (!tree_to_list(json_object_get(step, "argv"), &argv) || argv.count == 0)
        return fail(error, EX_NOPERM, "a step has no command");
    if (!field_is(step, "host", proposal_local_host().text))
        return fail(error, EX_NOPERM, "a step is for the host \"%s\", and this is %s",
                    field_text(step, "host"), proposal_local_host().text);
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(step, "argv"));
    return allow_find(config, &argv) != NULL ||
           fail(error, EX_NOPERM, "no [fix] rule allows: %s", buffer_text(&command));
}

bool decision_may_run(struct ledger *ledger, const struct config *config, const json_t *proposal,
                      struct error *error) {
    const json_t *steps = json_object_get(proposal, "steps");
    if (json_array_size(steps) == 0 ||
        !field_is(proposal, "digest", proposal_digest(proposal).text))
        return fail(error, EX_NOPERM, "the proposal's steps are not those of its digest");
    if (!decision_check_waiting(ledger, proposal, error))
        return false;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        if (!check_step(config, json_array_get(steps, i), error))
            return false;
    }
    return true;
}

/* An old card stays in the chat, and looks no different once the investigator has thought again. */
static bool check_current(struct ledger *ledger, const json_t *proposal, struct error *error) {
    json_auto_t *latest = NULL;
    return latest_in_episode(ledger, field_text(proposal, "episode"), "proposal", &latest, error) &&
           (latest == NULL || field_is(latest, "digest", field_text(proposal, "digest")) ||
            fail(error, EX_NOPERM, "the proposal has changed since this card; use the newer one"));
}

bool decision_may_press(struct ledger *ledger, const struct config *config, const json_t *proposal,
                        const char *actor, struct error *error) {
    return approver_check_press(config, proposal, actor, error) &&
           decision_may_run(ledger, config, proposal, error) &&
           check_current(ledger, proposal, error);
}

bool decision_may_approve(struct ledger *ledger, const struct config *config,
                          const json_t *proposal, struct error *error) {
    if (!decision_may_run(ledger, config, proposal, error))
        return false;
    const char *signers = config_text(config_find(config, "approve", ""), "signers", NULL);
    if (signers == NULL)
        return fail(error, EX_NOPERM, "nobody may sign: \"signers\" is not set in [approve]");
    return access(signers, R_OK) == 0 ||
           fail(error, EX_NOPERM, "nobody may sign: %s: %s", signers, strerror(errno));
}

json_t *decision_new(const json_t *proposal, const char *decision) {
    const char *id = field_text(proposal, "id");
    AUTO_FREE char *name = user_name(getuid());
    json_t *approval = record_following("approval", id_derive(id, "approval").text, proposal);
    field_set_text(approval, "proposal", id);
    field_copy(approval, proposal, "digest");
    field_set_text(approval, "decision", decision);
    field_set_text(approval, "actor", name);
    field_set_text(approval, "user", name);
    return approval;
}

bool decision_reject(struct ledger *ledger, const json_t *proposal, const json_t *approval,
                     struct error *error) {
    return ledger_begin(ledger, error) && decision_check_waiting(ledger, proposal, error) &&
           fix_save(ledger, field_text(proposal, "id"), FIX_REJECTED, NULL, error) &&
           store_tree(ledger, approval, error);
}
