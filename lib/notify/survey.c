#include "notify/survey.h"

#include "ledger/query.h"
#include "notify/outbox.h"
#include "notify/route.h"
#include "record/record.h"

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

bool survey_newest(struct ledger *ledger, int64_t most, json_t *letters, struct error *error) {
    bool found;
    if (!find_outbox(ledger, &found, error))
        return false;
    if (!found)
        return true;
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT delivery, queued_at, channel, state, attempts, card,"
                               " coalesce(nullif(outbox.error, ''), pause.error) FROM outbox"
                               " LEFT JOIN channel_pauses AS pause USING (config, channel)"
                               " ORDER BY number DESC LIMIT ?",
                               "i", most);
    while (rows_next(&rows)) {
        json_auto_t *card = tree_parse(rows_text(&rows, 5));
        json_t *letter = record_new("letter", rows_text(&rows, 0));
        field_set_text(letter, "at", time_format(rows_integer(&rows, 1)).text);
        field_set_text(letter, "channel", rows_text(&rows, 2));
        field_set_text(letter, "state", rows_text(&rows, 3));
        field_set_integer(letter, "attempts", rows_integer(&rows, 4));
        field_set_text(letter, "card_kind", field_text(card, "kind"));
        field_copy(letter, card, "episode");
        field_copy(letter, card, "title");
        field_set_text(letter, "error", rows_text(&rows, 6));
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
