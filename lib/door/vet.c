#include "door/vet.h"

#include "approve/allow.h"
#include "approve/decision.h"
#include "approve/fixes.h"
#include "approve/signature.h"
#include "base/text.h"
#include "judge/judged.h"
#include "ledger/store.h"
#include "press/press.h"

void attempt_release(struct attempt *attempt) {
    offer_release(&attempt->offer);
    json_decref(attempt->alert);
    buffer_release(&attempt->refusal);
}

bool attempt_open(struct ledger *ledger, const struct config *config, const char *token,
                  struct attempt *attempt, struct error *error) {
    if (!fixes_prepare(ledger, error) || !judged_prepare(ledger, error) ||
        !offer_find(ledger, token, &attempt->offer, &attempt->action, error))
        return false;
    /* Removing or renaming a channel is how its buttons are taken back. */
    if (config_find(config, "channel", field_text(attempt->offer.terms, "channel")) == NULL)
        attempt->action = NULL;
    return true;
}

static struct use use_of(const struct attempt *attempt) {
    const bool known = attempt->action != NULL;
    return (struct use){.offer = known ? attempt->offer.name : "",
                        .action = known ? attempt->action->name : "",
                        .actor = attempt->actor,
                        .delivery = attempt->delivery};
}

static bool load_alert(struct ledger *ledger, struct attempt *attempt, struct error *error) {
    const json_t *terms = attempt->offer.terms;
    struct episode episode;
    if (attempt->action->on_proposal)
        return decision_load_version(ledger, field_text(terms, "proposal"),
                                     field_text(terms, "digest"), &attempt->alert, error);
    return episode_load(ledger, field_text(terms, "episode"), &episode, error) &&
           judged_load(ledger, episode.firing.text, &attempt->alert, error);
}

static bool check_episodes(struct ledger *ledger, const struct attempt *attempt,
                           struct error *error) {
    AUTO_LIST episodes = {0};
    bool any_known = false;
    if (!tree_to_list(json_object_get(attempt->offer.terms, "episodes"), &episodes))
        list_add(&episodes, field_text(attempt->offer.terms, "episode"));
    for (size_t i = 0; i < episodes.count; i++) {
        struct episode episode;
        if (!episode_load(ledger, episodes.items[i], &episode, error))
            return false;
        any_known = any_known || episode.state != EPISODE_UNKNOWN;
        if (episode.state == EPISODE_OPEN || (any_known && attempt->action->outlives_episode))
            return true;
    }
    return fail(error, EX_NOPERM, "%s", any_known ? PRESS_ENDED : PRESS_UNJUDGED);
}

static bool check_target(struct ledger *ledger, const struct config *config,
                         const struct attempt *attempt, struct error *error) {
    if (!attempt->action->on_proposal)
        return check_episodes(ledger, attempt, error);
    /* The approve link's page only shows how to sign, for which the proposal need only wait. */
    if (text_is(attempt->action->name, "approve") && !text_starts(attempt->actor, LINK_ACTOR))
        return decision_may_press(ledger, config, attempt->alert, attempt->actor, error);
    return decision_check_waiting(ledger, attempt->alert, error);
}

static bool check(struct ledger *ledger, const struct config *config, struct attempt *attempt,
                  struct error *error) {
    const struct use use = use_of(attempt);
    if (attempt->action == NULL)
        return fail(error, EX_NOPERM, PRESS_UNKNOWN);
    if (!load_alert(ledger, attempt, error))
        return false;
    if (clock_now() >= attempt->offer.expires_at)
        return fail(error, EX_NOPERM, "this button expired at %s",
                    time_format(attempt->offer.expires_at).text);
    attempt->needs_two = text_is(attempt->action->name, "approve") &&
                         allow_demander(config, attempt->alert, DEMAND_TWO) != NULL;
    /* An endorsement lapses, and its maker must be able to give it again. */
    return (attempt->needs_two
                ? use_check_first_own(ledger, &use, clock_now() - signature_life(config), error)
                : use_check_first(ledger, &use, error)) &&
           check_target(ledger, config, attempt, error);
}

bool attempt_vet(struct ledger *ledger, const struct config *config, struct attempt *attempt,
                 struct error *error) {
    if (check(ledger, config, attempt, error))
        return true;
    buffer_add_text(&attempt->refusal, error->message);
    return error->status == EX_NOPERM;
}

static void set_terms(json_t *press, const struct attempt *attempt) {
    static const char *const kept[] = {"channel", "card", "title", "episode", "episodes", "digest"};
    const json_t *terms = attempt->offer.terms;
    for (size_t i = 0; i < COUNT(kept); i++)
        field_copy(press, terms, kept[i]);
    field_set_text(press, "action", attempt->action->name);
    field_set_text(press, "target",
                   field_text(terms, attempt->action->on_proposal            ? "proposal"
                                     : *field_text(terms, "episode") != '\0' ? "episode"
                                                                             : "card"));
    if (text_is(attempt->action->name, "silence"))
        field_copy(press, terms, "silence_ms");
}

static json_t *make_press(const struct attempt *attempt, const char *channel, bool told) {
    json_t *press = record_following("press", id_fresh().text, attempt->alert);
    field_set_text(press, "channel", channel);
    if (attempt->action != NULL)
        set_terms(press, attempt);
    field_set_text(press, "actor", attempt->actor);
    field_set_if_given(press, "actor_name", attempt->actor_name);
    field_set_if_given(press, "text", attempt->text);
    if (attempt->refusal.length > 0) {
        field_set_text(press, "wanted", attempt->action != NULL ? attempt->action->name : NULL);
        field_set_text(press, "action", PRESS_REFUSED);
        field_set_text(press, "reason", attempt->refusal.data);
        json_object_set_new(press, "told", json_boolean(told));
    }
    return press;
}

bool attempt_store(struct ledger *ledger, const struct config *config, struct attempt *attempt,
                   const char *channel, bool told, struct error *error) {
    const struct use use = use_of(attempt);
    bool is_resend;
    if (!ledger_begin(ledger, error) ||
        !use_recall(ledger, &use, &is_resend, &attempt->refusal, error))
        return false;
    if (is_resend)
        return true;
    if (!attempt_vet(ledger, config, attempt, error))
        return false;
    if (attempt->refusal.length > 0 && text_starts(attempt->actor, LINK_ACTOR))
        return true;
    json_auto_t *press = make_press(attempt, channel, told);
    return store_tree(ledger, press, error) &&
           use_note(ledger, &use, buffer_text(&attempt->refusal), error);
}

const char *attempt_outcome(const struct attempt *attempt) {
    return attempt->needs_two ? "Counted. The fix runs once two different people have approved it."
                              : attempt->action->done;
}
