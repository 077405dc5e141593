#include "judge/ruling.h"

#include "judge/judged.h"
#include "judge/reuse.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#define UNRULED_DISAGREEMENTS                                                                      \
    " FROM episodes WHERE (quieted OR overruled OR importance <> level) AND id NOT IN"             \
    " (SELECT episode FROM rulings WHERE NOT inferred)"

static const char *const migrations[] = {
    "CREATE TABLE rulings (episode TEXT NOT NULL, inferred INTEGER NOT NULL, useful INTEGER NOT "
    "NULL,"
    "  regret INTEGER NOT NULL, record TEXT NOT NULL, UNIQUE (episode, inferred));",
};

bool rulings_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"rulings", migrations, COUNT(migrations)};
    return judged_prepare(ledger, error) && reuse_prepare(ledger, error) &&
           ledger_require(ledger, &schema, error);
}

/*
 * The verdict is served no more, and an alert that is still held gets its card and its
 * investigation.
 */
static bool make_amends(struct ledger *ledger, const struct episode *episode, const json_t *firing,
                        struct error *error) {
    const char *paid_by = field_text(json_object_get(firing, "verdict"), "from");
    return reuse_forget(ledger, *paid_by != '\0' ? paid_by : episode->firing.text, error) &&
           sql_write(ledger, error,
                     "UPDATE episodes SET review_at = ? WHERE id = ? AND announced_at = 0 AND "
                     "held_by = ''",
                     "it", clock_now(), episode->id.text);
}

bool ruling_apply(struct ledger *ledger, json_t *ruling, const struct episode *episode,
                  const json_t *firing, struct error *error) {
    const bool inferred = json_is_true(json_object_get(ruling, "inferred"));
    const bool useful = field_is(ruling, "ruling", "useful"),
               regret = useful && !inferred && episode->quieted;
    json_object_set_new(ruling, "regret", json_boolean(regret));
    return store_tree(ledger, ruling, error) &&
           sql_write(ledger, error, "REPLACE INTO rulings VALUES (?, ?, ?, ?, ?)", "tiiit",
                     episode->id.text, (int64_t)inferred, (int64_t)useful, (int64_t)regret,
                     field_text(ruling, "id")) &&
           (!regret || make_amends(ledger, episode, firing, error));
}

bool ack_apply(struct ledger *ledger, const json_t *ack, struct error *error) {
    return store_tree(ledger, ack, error) &&
           sql_write(ledger, error, "UPDATE episodes SET acked = 1 WHERE id = ?", "t",
                     field_text(ack, "episode"));
}

bool rulings_wanted(struct ledger *ledger, int64_t most, struct list *episodes,
                    struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT id" UNRULED_DISAGREEMENTS " ORDER BY number DESC LIMIT ?", "i", most);
    while (rows_next(&rows))
        list_add(episodes, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool rulings_standing(struct ledger *ledger, bool with_inferred, json_t *rulings,
                      struct error *error) {
    /* With min(), SQLite takes the other columns from the row that has the least. */
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT record, min(inferred) FROM rulings WHERE inferred <= ? "
                               "GROUP BY episode ORDER BY episode",
                               "i", (int64_t)with_inferred);
    while (rows_next(&rows)) {
        json_t *ruling = NULL;
        if (!store_load(ledger, "ruling", rows_text(&rows, 0), &ruling, error))
            return false;
        json_array_append_new(rulings, ruling);
    }
    return rows_end(&rows, error);
}

bool rulings_tally(struct ledger *ledger, json_t **tally, struct error *error) {
    static const char *const names[] = {"waiting", "quieted", "useful",
                                        "noise",   "regrets", "inferred"};
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT (SELECT count(*)" UNRULED_DISAGREEMENTS "),"
                  " (SELECT count(*) FROM episodes WHERE quieted), sum(useful AND NOT inferred),"
                  " sum(NOT useful AND NOT inferred), sum(regret), sum(inferred) FROM rulings",
                  "");
    *tally = record_new("tally", id_fresh().text);
    for (int i = rows_next(&rows) ? 0 : (int)COUNT(names); i < (int)COUNT(names); i++)
        field_set_integer(*tally, names[i], rows_integer(&rows, i));
    return rows_end(&rows, error);
}
