#include "press/use.h"

#include "ledger/sql.h"

bool use_recall(struct ledger *ledger, const struct use *use, bool *found, struct buffer *refusal,
                struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT refusal FROM offer_uses"
                               " WHERE offer = ? AND action = ? AND actor = ? AND delivery = ?",
                               "tttt", use->offer, use->action, use->actor, use->delivery);
    *found = rows_next(&rows);
    if (*found)
        buffer_add_text(refusal, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

static bool check_unused(struct ledger *ledger, const struct use *use, const char *only_actor,
                         int64_t since, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT at, actor FROM offer_uses WHERE offer = ? AND action = ? AND refusal = ''"
                  " AND actor = coalesce(?, actor) AND at >= ?",
                  "ttti", use->offer, use->action, only_actor, since);
    if (rows_next(&rows))
        return fail(error, EX_NOPERM, "this button was already used, at %s by %s",
                    time_format(rows_integer(&rows, 0)).text, rows_text(&rows, 1));
    return rows_end(&rows, error);
}

bool use_check_first(struct ledger *ledger, const struct use *use, struct error *error) {
    return check_unused(ledger, use, NULL, INT64_MIN, error);
}

bool use_check_first_own(struct ledger *ledger, const struct use *use, int64_t since,
                         struct error *error) {
    return check_unused(ledger, use, use->actor, since, error);
}

bool use_note(struct ledger *ledger, const struct use *use, const char *refusal,
              struct error *error) {
    return sql_write(ledger, error, "INSERT INTO offer_uses VALUES (?, ?, ?, ?, ?, ?)", "ttttit",
                     use->offer, use->action, use->actor, use->delivery, clock_now(), refusal);
}
