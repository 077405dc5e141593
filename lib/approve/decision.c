#include "approve/decision.h"

#include "approve/allow.h"
#include "approve/approver.h"
#include "approve/fixes.h"
#include "approve/freeze.h"
#include "base/text.h"
#include "base/user.h"
#include "judge/episode.h"
#include "ledger/latest.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "record/proposal.h"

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

/* A follow-up may propose the same steps again. Two cards for them must not make two fixes. */
static bool twin_was_decided(struct ledger *ledger, const json_t *proposal, bool *decided,
                             struct error *error) {
    json_auto_t *approvals = json_array();
    int64_t proposed, position;
    if (!store_position(ledger, field_text(proposal, "id"), &proposed, error) ||
        !query_linked(ledger, "approval", field_text(proposal, "episode"), approvals, error))
        return false;
    *decided = false;
    for (size_t i = 0; i < json_array_size(approvals) && !*decided; i++) {
        const json_t *approval = json_array_get(approvals, i);
        if (!store_position(ledger, field_text(approval, "id"), &position, error))
            return false;
        *decided = position > proposed && !field_is(approval, "decision", "endorsed") &&
                   field_is(approval, "digest", field_text(proposal, "digest")) &&
                   !field_is(approval, "proposal", field_text(proposal, "id"));
    }
    return true;
}

/* An old card stays in the chat, and looks no different once the investigator has thought again. */
static bool standing_undecided(struct ledger *ledger, const json_t *proposal, const char **standing,
                               struct error *error) {
    struct episode episode;
    json_auto_t *latest = NULL;
    bool duplicate;
    if (!episode_load(ledger, field_text(proposal, "episode"), &episode, error) ||
        !twin_was_decided(ledger, proposal, &duplicate, error) ||
        !latest_in_episode(ledger, field_text(proposal, "episode"), "proposal", &latest, error))
        return false;
    if (episode.state == EPISODE_RECOVERED || episode.state == EPISODE_EXPIRED)
        *standing = "ended";
    else if (latest != NULL && !field_is(latest, "digest", field_text(proposal, "digest")))
        *standing = "replaced";
    else
        *standing = duplicate ? "duplicate" : "waiting";
    return true;
}

bool decision_standing(struct ledger *ledger, const json_t *proposal, const char **standing,
                       struct error *error) {
    static const char *const names[] = {[FIX_REJECTED] = "rejected",
                                        [FIX_RUNNING] = "running",
                                        [FIX_ENDED] = "executed",
                                        [FIX_PROVISIONAL] = "provisional",
                                        [FIX_VERIFIED] = "verified"};
    AUTO_FIX fix = {0};
    if (!fix_load(ledger, field_text(proposal, "id"), &fix, error))
        return false;
    if (fix.state == FIX_UNDECIDED)
        return standing_undecided(ledger, proposal, standing, error);
    *standing = (size_t)fix.state < COUNT(names) ? names[fix.state] : "ended";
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
    if (text_is(standing, "replaced"))
        return fail(error, EX_NOPERM, "the proposal has changed since then; use the newer one");
    if (text_is(standing, "duplicate"))
        return fail(error, EX_NOPERM,
                    "the same steps have been decided since, as another proposal for this alert");
    return text_is(standing, "waiting") ||
           fail(error, EX_NOPERM, "this proposal is already %s, and a proposal is decided once",
                text_is(standing, "provisional") ? "executed" : standing);
}

static bool check_host(const struct config *config, const char *host, struct error *error) {
    return text_is(host, proposal_local_host().text) || config_find(config, "host", host) != NULL ||
           fail(error, EX_NOPERM,
                "a step is for the host \"%s\"; this is %s, and no [host] has that name", host,
                proposal_local_host().text);
}

bool decision_may_run(struct ledger *ledger, const struct config *config, const json_t *proposal,
                      struct error *error) {
    if (!proposal_check(proposal, error) || !decision_check_waiting(ledger, proposal, error) ||
        !freeze_check(ledger, error))
        return false;
    const json_t *step;
    for (size_t i = 0; (step = proposal_step(proposal, i)) != NULL; i++) {
        if (!check_host(config, field_text(step, "host"), error) ||
            !allow_check(config, step, error))
            return false;
    }
    return true;
}

bool decision_may_press(struct ledger *ledger, const struct config *config, const json_t *proposal,
                        const char *actor, struct error *error) {
    return approver_check_press(config, proposal, actor, error) &&
           decision_may_run(ledger, config, proposal, error);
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

json_t *decision_for_submitting(const json_t *proposal) {
    json_t *approval = record_new("approval", id_fresh().text);
    field_set_text(approval, "proposal", field_text(proposal, "id"));
    field_copy(approval, proposal, "digest");
    return approval;
}

/* Only what was signed is taken from it, so that no other field can be smuggled into the ledger. */
bool decision_from_signed(const json_t *proposal, const json_t *signed_elsewhere, json_t **approval,
                          struct error *error) {
    static const char *const taken[] = {"nonce", "expires", "signature"};
    if (!field_is(signed_elsewhere, "digest", field_text(proposal, "digest")))
        return fail(error, EX_NOPERM, "what was signed is not this proposal: the digests differ");
    *approval = decision_new(proposal, "approved");
    field_set_text(*approval, "proof", "key");
    for (size_t i = 0; i < COUNT(taken); i++)
        field_set_text(*approval, taken[i], field_text(signed_elsewhere, taken[i]));
    return true;
}

bool decision_reject(struct ledger *ledger, const json_t *proposal, const json_t *approval,
                     struct error *error) {
    return ledger_begin(ledger, error) && decision_check_waiting(ledger, proposal, error) &&
           fix_save(ledger, field_text(proposal, "id"), FIX_REJECTED, NULL, error) &&
           store_tree(ledger, approval, error);
}
