#include "judge/pressed.h"

#include "judge/judged.h"
#include "judge/ruling.h"
#include "judge/silence.h"
#include "press/offer.h"
#include "press/press.h"

bool judge_presses_prepare(struct ledger *ledger, struct error *error) {
    return rulings_prepare(ledger, error) && offers_prepare(ledger, error);
}

static bool load_episode(struct ledger *ledger, const char *id, struct episode *episode,
                         json_t **firing, struct error *error) {
    return ledger_begin(ledger, error) && episode_load(ledger, id, episode, error) &&
           judged_load(ledger, episode->firing.text, firing, error);
}

/* A new record of what the person said, in their name. */
static json_t *said(const char *kind, struct id id, const json_t *firing, const json_t *press,
                    const char *actor_key) {
    json_t *record = record_following(kind, id.text, firing);
    field_set_text(record, actor_key, field_text(press, "actor"));
    field_set_text(record, "reason", json_string_value(json_object_get(press, "text")));
    field_set_text(record, "press", field_text(press, "id"));
    return record;
}

static bool ack_episode(struct ledger *ledger, const char *id, const json_t *press, bool *any_open,
                        struct loop *loop, struct error *error) {
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!load_episode(ledger, id, &episode, &firing, error))
        return false;
    *any_open = *any_open || episode.state == EPISODE_OPEN;
    if (episode.state != EPISODE_OPEN || episode.acked)
        return true;
    json_auto_t *ack = said("ack", id_derive(id, "ack"), firing, press, "actor");
    loop_print(loop, ack);
    return ack_apply(ledger, ack, error);
}

/* A digest may stand for thousands, so the batch can end on the way; no ack is made twice. */
static bool acknowledge(struct ledger *ledger, const json_t *press, struct loop *loop,
                        struct error *error) {
    AUTO_LIST episodes = {0};
    bool any_open = false;
    if (!tree_to_list(json_object_get(press, "episodes"), &episodes))
        list_add(&episodes, field_text(press, "episode"));
    for (size_t i = 0; i < episodes.count; i++) {
        if ((i > 0 && !loop_breathe(loop, error)) ||
            !ack_episode(ledger, episodes.items[i], press, &any_open, loop, error))
            return false;
    }
    return any_open || fail(error, EX_NOPERM, PRESS_ENDED);
}

/* firing is the alert that it was made for, or NULL. */
static bool begin_silence(struct ledger *ledger, const json_t *press, const json_t *firing,
                          const char *matchers, struct loop *loop, struct error *error) {
    int64_t pressed_at = 0;
    time_parse(field_text(press, "at"), &pressed_at);
    const int64_t ends_at = pressed_at + field_integer(press, "silence_ms");
    if (ends_at <= clock_now())
        return fail(error, EX_NOPERM, "the silence was over before the pipeline came to it");
    json_auto_t *record =
        said("silence", id_derive(field_text(press, "id"), "silence"), firing, press, "owner");
    field_set_text(record, "matchers", matchers);
    field_set_text(record, "starts_at", field_text(record, "at"));
    field_set_text(record, "ends_at", time_format(ends_at).text);
    loop_print(loop, record);
    return silence_apply(ledger, record, error);
}

static bool silence(struct ledger *ledger, const json_t *press, struct loop *loop,
                    struct error *error) {
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!load_episode(ledger, field_text(press, "episode"), &episode, &firing, error))
        return false;
    if (episode.state != EPISODE_OPEN)
        return fail(error, EX_NOPERM, PRESS_ENDED);
    AUTO_BUFFER matchers = {0};
    action_add_matchers(&matchers, firing);
    return begin_silence(ledger, press, firing, matchers.data, loop, error);
}

static bool silence_matching(struct ledger *ledger, const json_t *press, struct loop *loop,
                             struct error *error) {
    const char *matchers = field_text(press, "matchers");
    if (silence_check_matchers(matchers, error))
        return begin_silence(ledger, press, NULL, matchers, loop, error);
    error->status = EX_NOPERM;
    return false;
}

static bool end_silence(struct ledger *ledger, const json_t *press, struct loop *loop,
                        struct error *error) {
    json_auto_t *ending = NULL;
    if (!silence_draft_ending(ledger, field_text(press, "target"), &ending, error)) {
        if (error->status == EX_NOINPUT || error->status == EX_USAGE)
            error->status = EX_NOPERM;
        return false;
    }
    field_set_text(ending, "owner", field_text(press, "actor"));
    field_set_text(ending, "press", field_text(press, "id"));
    loop_print(loop, ending);
    return silence_apply(ledger, ending, error);
}

static bool rule(struct ledger *ledger, const json_t *press, struct loop *loop,
                 struct error *error) {
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!load_episode(ledger, field_text(press, "episode"), &episode, &firing, error))
        return false;
    if (firing == NULL)
        return fail(error, EX_NOPERM, PRESS_UNJUDGED);
    json_auto_t *ruling =
        said("ruling", id_derive(field_text(press, "id"), "ruling"), firing, press, "actor");
    field_set_text(ruling, "ruling", field_text(press, "action"));
    json_object_set_new(ruling, "inferred", json_false());
    if (!ruling_apply(ledger, ruling, &episode, firing, error))
        return false;
    loop_print(loop, ruling);
    return true;
}

static bool pass_refusal_on(struct ledger *ledger, const json_t *press, struct loop *loop,
                            struct error *error) {
    (void)ledger;
    (void)loop;
    return json_is_true(json_object_get(press, "told")) ||
           fail(error, EX_NOPERM, "%s", field_text(press, "reason"));
}

static bool act(void *ledger, const json_t *press, struct loop *loop, struct error *error) {
    static const struct {
        const char *action;
        bool (*act)(struct ledger *, const json_t *, struct loop *, struct error *);
    } effects[] = {{"ack", acknowledge},
                   {"silence", silence},
                   {"silence-matching", silence_matching},
                   {"end-silence", end_silence},
                   {"useful", rule},
                   {"noise", rule},
                   {PRESS_REFUSED, pass_refusal_on}};
    for (size_t i = 0; i < COUNT(effects); i++) {
        if (field_is(press, "action", effects[i].action))
            return effects[i].act(ledger, press, loop, error);
    }
    return true;
}

bool judge_take_press(struct ledger *ledger, const struct record *line, struct loop *loop,
                      struct error *error) {
    return press_take(ledger, line,
                      "ack silence silence-matching end-silence useful noise " PRESS_REFUSED, act,
                      ledger, loop, error);
}
