#include "view/why.h"

#include "base/text.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "stats/spell.h"
#include "stats/stats.h"
#include "view/reasons.h"
#include "view/trace.h"

enum { MOST_ANSWERS = 50 };

struct question {
    struct ledger *ledger;
    const struct config *config;
    json_t *answers;
};

/* The answer belongs to the question's array. */
static struct reasons begin(const struct question *question, const char *id, const json_t *about) {
    json_t *why = record_new("why", id);
    json_object_update_new(why, json_pack("{s:n, s:s, s:b, s:s, s:[]}", "episode", "title", "",
                                          "paged", false, "answer", "", "steps"));
    field_copy(why, about, "at");
    field_copy(why, about, "episode");
    field_copy(why, about, "title");
    json_array_append_new(question->answers, why);
    return (struct reasons){question->ledger, question->config, about, why};
}

static bool explain_event(const struct question *question, const char *id, int64_t position,
                          struct error *error) {
    json_auto_t *event = NULL;
    if (!query_at(question->ledger, position, &event, error))
        return false;
    const struct reasons reasons =
        begin(question, event != NULL ? field_text(event, "id") : id, event);
    if (event != NULL)
        return reasons_of_judge(&reasons, error) &&
               (*field_text(event, "held") != '\0' || reasons_of_notifier(&reasons, error));
    reasons_answer(&reasons, false, "That is no longer known: its records were pruned.");
    json_object_set_new(reasons.why, "paged", json_null());
    return true;
}

static bool explain_barren_receipt(const struct question *question, const char *id,
                                   struct error *error) {
    json_auto_t *receipt = NULL;
    json_auto_t *rejects = json_array();
    if (!store_load(question->ledger, "receipt", id, &receipt, error) ||
        !query_linked(question->ledger, "reject", id, rejects, error))
        return false;
    if (receipt == NULL)
        return explain_event(question, id, 0, error);
    const struct reasons reasons = begin(question, id, receipt);
    reasons_add(&reasons,
                (struct step){"received", field_text(receipt, "source"), "stored", "plain", id},
                "It came at %s.", field_text(receipt, "at"));
    if (*field_text(receipt, "beat") != '\0')
        reasons_answer(&reasons, false, "Not paged. It is only a sign of life.");
    else if (json_array_size(rejects) > 0)
        reasons_answer(&reasons, false, "Not paged. It was rejected: %s.",
                       field_text(json_array_get(rejects, 0), "reason"));
    else
        reasons_answer(&reasons, false,
                       "Not paged. No event has come of it: hook-run has not reached it yet, or it "
                       "held no alert.");
    return true;
}

static bool explain_receipt(const struct question *question, const char *id, struct error *error) {
    json_auto_t *events = json_object();
    AUTO_ROWS rows = sql_query(question->ledger,
                               "SELECT id, position FROM records WHERE id > ?1 || '-'"
                               " AND id < ?1 || '.' AND kind = 'event' ORDER BY id LIMIT ?2",
                               "ti", id, (int64_t)MOST_ANSWERS);
    while (rows_next(&rows))
        field_set_integer(events, rows_text(&rows, 0), rows_integer(&rows, 1));
    if (!rows_end(&rows, error))
        return false;
    const char *event;
    json_t *position;
    json_object_foreach (events, event, position) {
        if (!explain_event(question, event, json_integer_value(position), error))
            return false;
    }
    return json_object_size(events) > 0 || explain_barren_receipt(question, id, error);
}

static bool explain(const struct question *question, const char *id, struct error *error) {
    AUTO_ROWS rows = sql_query(question->ledger,
                               "SELECT kind, position, episode FROM records WHERE id = ?1 UNION ALL"
                               " SELECT '', 0, episode FROM records WHERE episode = ?1 UNION ALL"
                               " SELECT '', 0, episode FROM records WHERE cause = ?1 LIMIT 1",
                               "t", id);
    if (!rows_next(&rows))
        return rows_end(&rows, error) && fail(error, EX_NOINPUT, "no record has the id %s", id);
    const struct id kind = id_from(rows_text(&rows, 0)), episode = id_from(rows_text(&rows, 2));
    const int64_t position = rows_integer(&rows, 1);
    rows_release(&rows);
    if (text_is(kind.text, "receipt"))
        return explain_receipt(question, id, error);
    if (text_is(kind.text, "event"))
        return explain_event(question, id, position, error);
    if (episode.text[0] == '\0')
        return fail(error, EX_NOINPUT, "%s is about no one alert; try trace", id);
    struct spell spell;
    if (!spell_load(question->ledger, episode.text, &spell, error))
        return false;
    if (spell.number > 0 && spell.state == SPELL_UNOPENED)
        return fail(error, EX_NOINPUT, "no stored alert led to %s; try trace", id);
    return explain_event(question, id, spell.firing > 0 ? spell.firing : spell.latest, error);
}

bool view_why(struct ledger *ledger, const struct config *config, const char *typed,
              json_t **answers, struct error *error) {
    json_auto_t *made = json_array();
    struct id id;
    if (!trace_resolve(ledger, typed, &id, error) || !stats_update(ledger, error) ||
        !explain(&(struct question){ledger, config, made}, id.text, error))
        return false;
    *answers = json_incref(made);
    return true;
}
