#include "notify/survey.h"

#include "ledger/query.h"
#include "notify/outbox.h"
#include "notify/route.h"
#include "json/field.h"

static bool find_outbox(struct ledger *ledger, bool *found, struct error *error) {
    return query_has_table(ledger, "outbox", found, error) &&
           (!*found || outbox_prepare(ledger, error));
}

bool survey_letters(struct ledger *ledger, const char *episode, json_t *letters,
                    struct error *error) {
    static const char *const names[] = {"channel", "state", "card_kind", "record", "error"};
    bool found;
    if (!find_outbox(ledger, &found, error))
        return false;
    if (!found)
        return true;
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT channel, state, kind, json_extract(card, '$.record'), error,"
                               " attempts, due FROM outbox WHERE episode = ? ORDER BY number",
                               "t", episode);
    while (rows_next(&rows)) {
        json_t *letter = json_object();
        for (size_t i = 0; i < COUNT(names); i++)
            field_set_text(letter, names[i], rows_text(&rows, (int)i));
        field_set_integer(letter, "attempts", rows_integer(&rows, COUNT(names)));
        field_set_integer(letter, "due", rows_integer(&rows, COUNT(names) + 1));
        json_array_append_new(letters, letter);
    }
    return rows_end(&rows, error);
}

bool survey_counts(struct ledger *ledger, json_t *counts, struct error *error) {
    bool found;
    if (!find_outbox(ledger, &found, error))
        return false;
    if (!found)
        return true;
    AUTO_ROWS rows = sql_query(ledger, "SELECT state, count(*) FROM outbox GROUP BY state", "");
    while (rows_next(&rows))
        field_set_integer(counts, rows_text(&rows, 0), rows_integer(&rows, 1));
    return rows_end(&rows, error);
}

bool survey_was_dropped(struct ledger *ledger, const char *episode, bool *dropped,
                        struct error *error) {
    if (!find_outbox(ledger, dropped, error))
        return false;
    if (!*dropped)
        return true;
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT min(channel = '" NO_CHANNEL "') FROM audiences WHERE episode = ?",
                  "t", episode);
    *dropped = rows_next(&rows) && rows_integer(&rows, 0) != 0;
    return rows_end(&rows, error);
}
