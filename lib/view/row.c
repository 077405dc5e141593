/* A row is made of the few records that its spell points to, however long the episode is. */
#include "view/row.h"

#include "base/text.h"
#include "ledger/query.h"
#include "notify/survey.h"
#include "record/story.h"
#include "run/survey.h"
#include "view/money.h"

struct facts {
    const struct spell *spell;
    json_t *firing, *latest, *card, *report, *person, *proposal, *fix; /* Each may be NULL. */
    json_t *letters;
    bool dropped;
    enum survey_run run;
};

static void facts_release(struct facts *facts) {
    json_t *const all[] = {facts->firing, facts->latest,   facts->card, facts->report,
                           facts->person, facts->proposal, facts->fix,  facts->letters};
    for (size_t i = 0; i < COUNT(all); i++)
        json_decref(all[i]);
}

static bool gather_facts(struct ledger *ledger, struct facts *facts, struct error *error) {
    const struct spell *spell = facts->spell;
    const char *id = spell->id.text;
    facts->letters = json_array();
    return query_at(ledger, spell->firing, &facts->firing, error) &&
           query_at(ledger, spell->latest, &facts->latest, error) &&
           query_at(ledger, spell->card, &facts->card, error) &&
           query_at(ledger, spell->report, &facts->report, error) &&
           query_at(ledger, spell->person, &facts->person, error) &&
           query_at(ledger, spell->proposal, &facts->proposal, error) &&
           query_at(ledger, spell->fix, &facts->fix, error) &&
           survey_run_of(ledger, id, &facts->run, error) &&
           (spell->card > 0 || (survey_letters(ledger, id, facts->letters, error) &&
                                survey_was_dropped(ledger, id, &facts->dropped, error)));
}

static json_t *text_or_null(const json_t *record, const char *key) {
    return tree_string(*field_text(record, key) != '\0' ? field_text(record, key) : NULL);
}

static json_t *stage_saying(const char *tone, const char *text, const char *detail,
                            const json_t *record) {
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "tone", tone, "text", tree_string(text), "detail",
                     tree_string(detail), "at", text_or_null(record, "at"), "record",
                     text_or_null(record, "id"));
}

/* One whose detail is its record's headline. */
static json_t *stage_of(const char *tone, const char *text, const json_t *record) {
    AUTO_BUFFER told = {0};
    if (record != NULL)
        story_describe(record, &told);
    buffer_cut(&told, strcspn(buffer_text(&told), "\n"));
    return stage_saying(tone, text, buffer_text(&told), record);
}

static json_t *stage_absent(void) {
    return stage_saying("none", "-", "", NULL);
}

static json_t *stage_received(const struct facts *facts) {
    if (facts->firing == NULL)
        return stage_absent();
    const int64_t alerts = facts->spell->alerts > 0 ? facts->spell->alerts : 1;
    AUTO_FREE char *text = xformat("%lld alert%s", (long long)alerts, text_plural(alerts));
    AUTO_FREE char *detail = xformat("from %s, as %s", field_text(facts->firing, "source"),
                                     field_text(facts->firing, "level"));
    json_t *stage = stage_saying("plain", text, detail, facts->firing);
    field_set_text(stage, "at", time_format(facts->spell->opened_at).text);
    return stage;
}

static json_t *stage_judged(const struct facts *facts) {
    const json_t *verdict = json_object_get(facts->firing, "verdict");
    if (verdict == NULL)
        return stage_absent();
    AUTO_FREE char *detail = xformat("by the %s route", field_text(verdict, "route"));
    return stage_saying("plain", field_text(verdict, "importance"), detail, facts->firing);
}

static json_t *stage_notified(const struct facts *facts) {
    const json_t *card = facts->card;
    if (field_is(card, "state", "sent") || field_is(card, "state", "folded"))
        return stage_of("good", field_is(card, "state", "sent") ? "sent" : "in digest", card);
    if (card != NULL)
        return stage_of("bad", field_is(card, "state", "dead") ? "given up" : "retrying", card);
    if (facts->spell->card > 0)
        return stage_saying("none", "pruned", "", NULL);
    if (*field_text(facts->firing, "held") != '\0')
        return stage_saying("none", field_text(facts->firing, "held"), "a gate held it from people",
                            facts->firing);
    if (facts->dropped)
        return stage_saying("none", "dropped", "a route sends it nowhere", NULL);
    if (json_array_size(facts->letters) > 0)
        return stage_saying("busy", "queued", "its card is in the outbox", NULL);
    return facts->firing != NULL ? stage_saying("none", "no card", "", NULL) : stage_absent();
}

static json_t *stage_investigated(const struct facts *facts) {
    const json_t *report = facts->report;
    if (facts->run != SURVEY_NO_RUN)
        return stage_saying("busy", facts->run == SURVEY_QUEUED ? "queued" : "under way", "", NULL);
    if (report == NULL)
        return stage_absent();
    if (field_is(report, "ended_by", "recovery"))
        return stage_of("none", "not needed", report);
    if (!field_is(report, "outcome", "done"))
        return stage_of("bad", field_text(report, "outcome"), report);
    return stage_of("good", "reported", report);
}

static json_t *stage_person(const struct facts *facts) {
    const json_t *person = facts->person;
    if (facts->spell->waits != WAIT_NONE)
        return stage_saying("waiting", "awaited",
                            facts->spell->waits == WAIT_APPROVAL ? "a fix needs a decision"
                                                                 : "nobody has acknowledged it",
                            NULL);
    if (person == NULL)
        return stage_absent();
    if (field_is(person, "kind", "ack"))
        return stage_of("good", "acked", person);
    const bool decided = field_is(person, "kind", "approval");
    return stage_of(decided ? "good" : "plain", field_text(person, decided ? "decision" : "ruling"),
                    person);
}

static json_t *stage_condition(const struct facts *facts) {
    const json_t *latest = facts->latest;
    switch (facts->spell->state) {
    case SPELL_OPEN:
        return stage_of("bad", field_is(latest, "held", "flapping") ? "flapping" : "firing",
                        latest);
    case SPELL_RECOVERED:
        return stage_of("good", "resolved", latest);
    case SPELL_EXPIRED:
        return stage_saying("plain", "expired", field_text(latest, "notice"), latest);
    case SPELL_PRUNED:
        return stage_saying("plain", "ended", "the record of how was pruned", NULL);
    default:
        return stage_absent();
    }
}

static json_t *stage_verified(const json_t *verification) {
    const json_t *held = json_object_get(verification, "held");
    if (json_is_true(json_object_get(verification, "provisional")))
        return stage_of("good", "holding", verification);
    if (json_is_boolean(held))
        return stage_of(json_is_true(held) ? "good" : "bad",
                        json_is_true(held) ? "held" : "not held", verification);
    return stage_of("plain", "unproved", verification);
}

static json_t *stage_fix(const struct facts *facts) {
    const json_t *fix = facts->fix;
    if (fix == NULL)
        return stage_absent();
    if (field_is(fix, "kind", "verification"))
        return stage_verified(fix);
    if (field_is(fix, "kind", "execution"))
        return field_is(fix, "outcome", "done") ? stage_of("busy", "ran", fix)
                                                : stage_of("bad", field_text(fix, "outcome"), fix);
    if (field_is(fix, "decision", "approved"))
        return stage_of("busy", "running", fix);
    if (field_is(fix, "decision", "rejected"))
        return stage_of("plain", "rejected", fix);
    if (facts->spell->state > SPELL_OPEN)
        return stage_saying("none", "void", "the alert ended before a decision", fix);
    return stage_of("waiting", field_is(fix, "kind", "proposal") ? "proposed" : "endorsed", fix);
}

static json_t *make_stages(const struct facts *facts) {
    static const struct {
        const char *name;
        json_t *(*make)(const struct facts *facts);
    } makers[] = {{"received", stage_received},
                  {"judged", stage_judged},
                  {"notified", stage_notified},
                  {"investigated", stage_investigated},
                  {"person", stage_person},
                  {"condition", stage_condition},
                  {"fix", stage_fix}};
    json_t *stages = json_array();
    for (size_t i = 0; i < COUNT(makers); i++) {
        json_t *stage = json_pack("{s:s}", "stage", makers[i].name);
        json_object_update_new(stage, makers[i].make(facts));
        json_array_append_new(stages, stage);
    }
    return stages;
}

static void add_alert(json_t *row, const struct facts *facts) {
    static const char *const names[] = {"title", "source", "rule", "labels", "url", "level"};
    const json_t *alert = facts->firing != NULL ? facts->firing : facts->proposal;
    const json_t *verdict = json_object_get(alert, "verdict");
    for (size_t i = 0; i < COUNT(names); i++) {
        json_object_set_new(row, names[i], json_null());
        field_copy(row, alert, names[i]);
    }
    json_object_set_new(row, "importance",
                        text_or_null(verdict != NULL ? verdict : alert, "importance"));
    json_object_set_new(row, "route", text_or_null(verdict, "route"));
    json_object_set_new(row, "held", text_or_null(facts->firing, "held"));
    json_object_set_new(row, "event", text_or_null(facts->firing, "id"));
    json_object_set_new(row, "report", text_or_null(facts->report, "id"));
    json_object_set_new(row, "proposal", text_or_null(facts->proposal, "id"));
}

static void add_spell(json_t *row, const struct spell *spell) {
    static const char *const statuses[] = {NULL, "firing", "resolved", "expired", "ended"};
    static const char *const waits[] = {NULL, "ack", "approval"};
    static const char *const rulings[] = {NULL, "useful", "noise", "regret"};
    field_set_text(row, "episode", spell->id.text);
    field_set_text(row, "at", time_format(spell->opened_at).text);
    field_set_text(row, "closed_at",
                   spell->closed_at > 0 ? time_format(spell->closed_at).text : NULL);
    field_set_text(row, "status", statuses[spell->state % COUNT(statuses)]);
    field_set_text(row, "waits", waits[spell->waits % COUNT(waits)]);
    field_set_text(row, "ruling", rulings[spell->ruled % COUNT(rulings)]);
    json_object_set_new(row, "quieted", json_boolean(spell->marks & SPELL_QUIETED));
    json_object_set_new(row, "disputed", json_boolean(spell_is_disputed(spell)));
    json_object_set_new(
        row, "without_a_person",
        json_boolean(spell->state == SPELL_RECOVERED && (spell->marks & SPELL_ATTENDED) == 0));
    field_set_integer(row, "alerts", spell->alerts);
    field_set_integer(row, "interruptions", spell->messages);
    json_object_set_new(row, "cost",
                        money_new((double)spell->nanodollars / 1e9, spell->calls, spell->unpriced));
}

bool row_make(struct ledger *ledger, const struct spell *spell, json_t **row, struct error *error) {
    AUTO(facts_release) struct facts facts = {.spell = spell};
    struct id brief;
    *row = NULL;
    if (!gather_facts(ledger, &facts, error) ||
        !query_shorten(ledger, spell->id.text, &brief, error))
        return false;
    if (facts.firing == NULL && facts.proposal == NULL)
        return true;
    *row = record_new("episode", spell->id.text);
    field_set_text(*row, "short", brief.text);
    add_alert(*row, &facts);
    add_spell(*row, spell);
    json_object_set_new(*row, "stages", make_stages(&facts));
    return true;
}
