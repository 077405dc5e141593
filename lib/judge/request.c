#include "judge/request.h"

#include "base/stint.h"
#include "base/text.h"
#include "config/matcher.h"
#include "judge/eval.h"
#include "judge/judged.h"
#include "judge/ruling.h"
#include "judge/silence.h"
#include "ledger/store.h"

enum { MOST_REVIEWED = 100 };

/* Gathers a record of one kind for each open episode that is chosen. */
struct selection {
    struct matchers matchers;
    const char *rule; /* If not NULL, it chooses in their place. */
    const char *kind;
    json_t *records;
};

static bool select_episode(void *context, struct episode *episode, const json_t *firing,
                           struct error *error) {
    (void)error;
    const struct selection *selection = context;
    if (selection->rule != NULL ? field_is(firing, "rule", selection->rule)
                                : matchers_hold(&selection->matchers, firing))
        json_array_append_new(selection->records,
                              record_following(selection->kind,
                                               id_derive(episode->id.text, selection->kind).text,
                                               firing));
    return true;
}

static bool select_matching(struct ledger *ledger, const char *matchers, const char *kind,
                            json_t *records, struct error *error) {
    struct selection selection = {.kind = kind, .records = records};
    const bool selected = silence_check_matchers(matchers, error) &&
                          matchers_add(&selection.matchers, matchers, error) &&
                          judged_each_open(ledger, select_episode, &selection, error);
    matchers_release(&selection.matchers);
    return selected;
}

static void sign(json_t *record, const char *key, struct request_note note) {
    field_set_text(record, key, note.actor);
    field_set_text(record, "reason", note.reason);
}

static bool keep_silence(struct ledger *ledger, const json_t *silence, struct error *error) {
    return silence_apply(ledger, silence, error) && ledger_commit(ledger, error) &&
           ledger_sync(ledger, error);
}

bool request_silence(struct ledger *ledger, const char *matchers, int64_t ends_at, bool preview,
                     struct request_note note, json_t *records, struct error *error) {
    json_auto_t *silence = record_new("silence", id_fresh().text);
    field_set_text(silence, "matchers", matchers);
    field_set_text(silence, "starts_at", field_text(silence, "at"));
    field_set_text(silence, "ends_at", time_format(ends_at).text);
    sign(silence, "owner", note);
    if (!preview)
        json_array_append(records, silence);
    return select_matching(ledger, matchers, "match", records, error) &&
           (preview || keep_silence(ledger, silence, error));
}

bool request_silence_end(struct ledger *ledger, const char *typed, struct request_note note,
                         json_t *records, struct error *error) {
    json_t *ending = NULL;
    if (!ledger_begin(ledger, error) || !silence_draft_ending(ledger, typed, &ending, error))
        return false;
    json_array_append_new(records, ending);
    sign(ending, "owner", note);
    return keep_silence(ledger, ending, error);
}

static bool select_for_ack(struct ledger *ledger, const char *target, bool group, json_t *records,
                           struct error *error) {
    if (!group && strpbrk(target, "=~") != NULL)
        return select_matching(ledger, target, "ack", records, error);
    struct selection selection = {.rule = target, .kind = "ack", .records = records};
    if (!judged_each_open(ledger, select_episode, &selection, error))
        return false;
    if (json_array_size(records) > 0)
        return true; /* It was the name of a rule. */
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!judged_find_episode(ledger, target, &episode, &firing, error))
        return false;
    selection.rule = field_text(firing, "rule");
    if (group && *selection.rule != '\0')
        return judged_each_open(ledger, select_episode, &selection, error);
    return episode.state != EPISODE_OPEN || select_episode(&selection, &episode, firing, error);
}

bool request_ack(struct ledger *ledger, const char *target, bool group, struct request_note note,
                 json_t *records, struct error *error) {
    if (!select_for_ack(ledger, target, group, records, error))
        return false;
    if (json_array_size(records) == 0)
        return fail(error, EX_NOINPUT, "no open episode answers to %s", target);
    for (size_t i = 0; i < json_array_size(records); i++) {
        sign(json_array_get(records, i), "actor", note);
        if (!ack_apply(ledger, json_array_get(records, i), error) ||
            (stint_is_over() && !ledger_commit(ledger, error)))
            return false;
    }
    return ledger_commit(ledger, error);
}

bool request_ruling(struct ledger *ledger, const char *typed, const char *ruling, bool inferred,
                    struct request_note note, json_t *records, struct error *error) {
    if (!text_among(ruling, "useful noise"))
        return fail(error, EX_USAGE, "a ruling is \"useful\" or \"noise\", not \"%s\"", ruling);
    struct episode episode;
    json_auto_t *firing = NULL;
    if (!judged_find_episode(ledger, typed, &episode, &firing, error))
        return false;
    json_t *record = record_following("ruling", id_fresh().text, firing);
    json_array_append_new(records, record);
    field_set_text(record, "ruling", ruling);
    json_object_set_new(record, "inferred", json_boolean(inferred));
    sign(record, "actor", note);
    return ruling_apply(ledger, record, &episode, firing, error) && ledger_commit(ledger, error);
}

bool request_review(struct ledger *ledger, json_t *records, struct error *error) {
    AUTO_LIST ids = {0};
    if (!rulings_wanted(ledger, MOST_REVIEWED, &ids, error))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        struct episode episode;
        json_auto_t *firing = NULL;
        if (!judged_find_episode(ledger, ids.items[i], &episode, &firing, error))
            return false;
        json_t *record =
            record_following("disagreement", id_derive(ids.items[i], "disagreement").text, firing);
        field_copy(record, firing, "held");
        field_copy(record, firing, "verdict");
        json_array_append_new(records, record);
    }
    json_t *tally = NULL;
    const bool counted = rulings_tally(ledger, &tally, error);
    json_array_append_new(records, tally);
    return counted;
}

bool request_export(struct ledger *ledger, bool with_inferred, json_t *records,
                    struct error *error) {
    json_auto_t *rulings = json_array();
    if (!rulings_standing(ledger, with_inferred, rulings, error))
        return false;
    for (size_t i = 0; i < json_array_size(rulings); i++) {
        const json_t *ruling = json_array_get(rulings, i);
        struct episode episode;
        json_auto_t *firing = NULL;
        if (!judged_find_episode(ledger, field_text(ruling, "episode"), &episode, &firing, error))
            return false;
        json_array_append_new(records, eval_case_from(ruling, firing));
    }
    return true;
}
