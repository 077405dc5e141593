#include "board/act.h"

#include "approve/decision.h"
#include "base/text.h"
#include "judge/judged.h"
#include "judge/silence.h"
#include "learn/draft.h"
#include "learn/suggestion.h"
#include "ledger/store.h"
#include "press/press.h"
#include "run/queue.h"

#define LONGEST_SILENCE (366 * DAY)

enum { TEXT_LIMIT = 8000 }; /* In bytes: four for each character that a box takes. */

/* Each fills in what the pipeline needs of the press, and fails with EX_NOPERM to refuse it. */
typedef bool vetting(const struct visit *visit, json_t *press, struct error *error);

static void follow(json_t *press, const json_t *cause) {
    json_object_update_missing_new(press, record_following("press", "", cause));
}

static bool load_episode(const struct visit *visit, json_t *press, struct episode *episode,
                         struct error *error) {
    json_auto_t *firing = NULL;
    if (!episode_load(visit->ledger, field_text(press, "target"), episode, error) ||
        !judged_load(visit->ledger, episode->firing.text, &firing, error))
        return false;
    follow(press, firing);
    return firing != NULL || fail(error, EX_NOPERM, PRESS_UNJUDGED);
}

static bool vet_ruling(const struct visit *visit, json_t *press, struct error *error) {
    struct episode episode;
    return load_episode(visit, press, &episode, error);
}

static bool vet_open(const struct visit *visit, json_t *press, struct error *error) {
    struct episode episode;
    return load_episode(visit, press, &episode, error) &&
           (episode.state == EPISODE_OPEN || fail(error, EX_NOPERM, PRESS_ENDED));
}

static bool add_if_of_rule(void *press, struct episode *episode, const json_t *firing,
                           struct error *error) {
    (void)error;
    if (field_is(firing, "rule", field_text(press, "rule")))
        tree_append(json_object_get(press, "episodes"), "%s", episode->id.text);
    return true;
}

/* A storm makes this slow. It needs no turn, since the judge looks at each episode again. */
static bool gather_group(const struct visit *visit, json_t *press, struct error *error) {
    json_object_set_new(press, "episodes", json_array());
    if (!vet_ruling(visit, press, error))
        return error->status == EX_NOPERM; /* For vet_group to refuse. */
    return judged_each_open(visit->ledger, add_if_of_rule, press, error);
}

static bool vet_group(const struct visit *visit, json_t *press, struct error *error) {
    field_set_text(press, "action", "ack");
    return vet_ruling(visit, press, error) &&
           (*field_text(press, "rule") != '\0' || fail(error, EX_USAGE, "it has no rule")) &&
           (json_array_size(json_object_get(press, "episodes")) > 0 ||
            fail(error, EX_NOPERM, PRESS_ENDED));
}

static bool read_silence_length(const struct visit *visit, json_t *press, struct error *error) {
    int64_t length;
    if (!duration_parse(field_text(visit->form, "for"), &length) || length < SECOND ||
        length > LONGEST_SILENCE)
        return fail(error, EX_USAGE, "a silence needs a length like 90m or 2h, of a year at most");
    field_set_integer(press, "silence_ms", length);
    return true;
}

static bool vet_silence(const struct visit *visit, json_t *press, struct error *error) {
    return read_silence_length(visit, press, error) && vet_open(visit, press, error);
}

static bool vet_matchers(const struct visit *visit, json_t *press, struct error *error) {
    field_copy(press, visit->form, "matchers");
    return read_silence_length(visit, press, error) &&
           silence_check_matchers(field_text(press, "matchers"), error);
}

static bool vet_ending(const struct visit *visit, json_t *press, struct error *error) {
    json_auto_t *ending = NULL;
    return silence_draft_ending(visit->ledger, field_text(press, "target"), &ending, error) ||
           (error->status == EX_NOINPUT && fail(error, EX_NOPERM, "that silence is over already"));
}

static bool load_run(const struct visit *visit, json_t *press, struct run *run,
                     struct error *error) {
    const struct queue queue = {visit->ledger, visit->config};
    if (!queue_load(&queue, field_text(press, "target"), run, error))
        return false;
    follow(press, run->event);
    return true;
}

/* Its target is a run or an episode: a question asked at a prompt has no judged alert. */
static bool vet_follow_up(const struct visit *visit, json_t *press, struct error *error) {
    AUTO_RUN run = {0};
    return load_run(visit, press, &run, error) &&
           (run.id.text[0] != '\0' || vet_ruling(visit, press, error));
}

static bool vet_stop(const struct visit *visit, json_t *press, struct error *error) {
    AUTO_RUN run = {0};
    field_set_text(press, "run", field_text(press, "target"));
    return load_run(visit, press, &run, error) &&
           (run.open || fail(error, EX_NOPERM, "that investigation has ended already"));
}

static bool vet_decision(const struct visit *visit, json_t *press, struct error *error) {
    json_auto_t *proposal = NULL;
    const bool same = decision_load_version(visit->ledger, field_text(press, "target"),
                                            field_text(press, "digest"), &proposal, error);
    follow(press, proposal);
    if (!same)
        return error->status == EX_NOPERM &&
               fail(error, EX_NOPERM, "the proposal is not the one that was on your screen");
    return field_is(press, "action", "approve")
               ? decision_may_press(visit->ledger, visit->config, proposal,
                                    field_text(press, "actor"), error)
               : decision_check_waiting(visit->ledger, proposal, error);
}

static bool check_offered(const json_t *waiting, const json_t *press, const char *noun,
                          struct error *error) {
    for (size_t i = 0; i < json_array_size(waiting); i++) {
        const json_t *offered = json_array_get(waiting, i);
        if (field_is(offered, "target", field_text(press, "target")))
            return field_is(offered, "digest", field_text(press, "digest")) ||
                   fail(error, EX_NOPERM, "the %s has changed since it was on your screen", noun);
    }
    return fail(error, EX_NOPERM, "that %s is no longer waiting", noun);
}

static bool vet_suggestion(const struct visit *visit, json_t *press, struct error *error) {
    json_auto_t *waiting = json_array();
    return suggestions_list(visit->ledger, waiting, error) &&
           check_offered(waiting, press, "suggestion", error);
}

static bool vet_draft(const struct visit *visit, json_t *press, struct error *error) {
    json_auto_t *waiting = json_array();
    return drafts_list(visit->ledger, waiting, error) &&
           check_offered(waiting, press, "draft", error);
}

static const struct act {
    const char *name;
    vetting *vet;
    const char *done;
    bool is_awaited; /* The pipeline says when it has taken it, and may yet refuse it. */
} acts[] = {
    {"ack", vet_open, "Acknowledged. Reminders stop until it ends.", true},
    {"ack-rule", vet_group, NULL, true}, /* It is stored as an ack. */
    {"silence", vet_silence, "Silenced.", true},
    {"silence-matching", vet_matchers, "Silenced.", true},
    {"end-silence", vet_ending, "The silence has ended.", true},
    {"useful", vet_ruling, "Recorded as useful.", true},
    {"noise", vet_ruling, "Recorded as noise.", true},
    {"follow-up", vet_follow_up, "The investigator has been asked.", false},
    {"stop", vet_stop, "The investigator has been asked to stop.", false},
    {"approve", vet_decision, "Your approval is on record.", true},
    {"reject", vet_decision, "Rejected. It will never run.", true},
    {"accept-suggestion", vet_suggestion, "Accepted. Later runs will be told it.", true},
    {"drop-suggestion", vet_suggestion, "Dropped. It will not be offered again.", true},
    {"save-draft", vet_draft, "Saved. The runbook is in use.", true},
    {"drop-draft", vet_draft, "The draft is dropped.", true},
};

static const struct act *find_act(const char *name) {
    for (size_t i = 0; i < COUNT(acts); i++) {
        if (text_is(acts[i].name, name))
            return &acts[i];
    }
    return NULL;
}

static bool fill_from_form(const struct visit *visit, json_t *press, struct error *error) {
    static const char *const taken[] = {"action", "target", "digest", "text"};
    const char *key;
    json_t *value;
    json_object_foreach (visit->form, key, value) {
        if (json_string_length(value) > TEXT_LIMIT)
            return fail(error, EX_USAGE, "that text is too long; shorten it");
    }
    for (size_t i = 0; i < COUNT(taken); i++) {
        if (*field_text(visit->form, taken[i]) != '\0')
            field_copy(press, visit->form, taken[i]);
    }
    field_set_text(press, "actor", visit_actor(visit).text);
    return true;
}

static void mark_refused(json_t *press, const char *reason) {
    field_set_text(press, "wanted", field_text(press, "action"));
    field_set_text(press, "action", PRESS_REFUSED);
    field_set_text(press, "reason", reason);
    json_object_set_new(press, "told", json_true());
}

bool act_store(const struct visit *visit, struct id *id, struct buffer *refusal,
               struct error *error) {
    const struct act *act = find_act(field_text(visit->form, "action"));
    const char *form = buffer_text(&visit->request->body);
    if (act == NULL)
        return fail(error, EX_USAGE, "the form asks for nothing that the board can do");
    json_auto_t *press = record_new("press", id_fresh().text);
    if (!fill_from_form(visit, press, error) ||
        (act->vet == vet_group && !gather_group(visit, press, error)) ||
        !ledger_begin(visit->ledger, error) ||
        !access_recall_form(visit->ledger, &visit->visitor, form, id, error))
        return false;
    if (id->text[0] != '\0')
        return true;
    *id = id_from(field_text(press, "id"));
    if (act->vet(visit, press, error))
        return store_tree(visit->ledger, press, error) &&
               access_note_form(visit->ledger, &visit->visitor, form, id->text, error);
    if (error->status != EX_NOPERM)
        return false;
    buffer_add_text(refusal, error->message);
    mark_refused(press, refusal->data);
    return store_tree(visit->ledger, press, error);
}

void act_set_notice(const struct visit *visit, const char *tone, const char *text) {
    json_t *notice = visit_object(visit, "notice");
    field_set_text(notice, "tone", tone);
    field_set_text(notice, "text", text);
}

bool act_tell_outcome(const struct visit *visit, const char *id, struct error *error) {
    json_auto_t *press = NULL;
    json_auto_t *reject = NULL;
    bool taken;
    if (!store_load(visit->ledger, "press", id, &press, error) ||
        !press_outcome(visit->ledger, id, &taken, &reject, error))
        return false;
    const struct act *act = find_act(field_text(press, "action"));
    if (act == NULL || !field_is(press, "actor", visit_actor(visit).text))
        return true;
    if (reject != NULL)
        act_set_notice(visit, "bad", field_text(reject, "reason"));
    else if (taken || !act->is_awaited)
        act_set_notice(visit, "good", act->done);
    else
        act_set_notice(visit, "wait", "Stored, and waiting for the pipeline to take it.");
    return true;
}
