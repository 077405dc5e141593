/* Questions to the table that count.c keeps. */
#include "stats/stats.h"

#include "ledger/query.h"
#include "ledger/sql.h"
#include "json/field.h"

#define WITHIN " FROM stats WHERE measure = ?1 AND hour >= ?2 AND hour < ?3"

struct period period_ago(int64_t length, int64_t periods) {
    const int64_t end = (clock_now() / HOUR + 1) * HOUR - periods * length;
    return (struct period){.from = end - length, .to = end};
}

static struct amount amount_in(const struct rows *rows) {
    return (struct amount){.count = rows_integer(rows, 0),
                           .usd = (double)rows_integer(rows, 1) / 1e9};
}

bool stats_total(struct ledger *ledger, enum measure measure, const char *name,
                 struct period period, struct amount *total, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT sum(count), total(nanodollars)" WITHIN " AND (?4 IS NULL OR name = ?4)",
        "iiit", (int64_t)measure, period.from, period.to, name);
    *total = rows_next(&rows) ? amount_in(&rows) : (struct amount){0};
    return rows_end(&rows, error);
}

bool stats_ranking(struct ledger *ledger, enum measure measure, struct period period, int64_t most,
                   json_t *ranking, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT sum(count), total(nanodollars), name" WITHIN
                               " GROUP BY name ORDER BY 1 DESC, name LIMIT ?4",
                               "iiii", (int64_t)measure, period.from, period.to, most);
    while (rows_next(&rows)) {
        const struct amount amount = amount_in(&rows);
        json_array_append_new(ranking,
                              json_pack("{s:o, s:I, s:f}", "name", tree_string(rows_text(&rows, 2)),
                                        "count", (json_int_t)amount.count, "usd", amount.usd));
    }
    return rows_end(&rows, error);
}

bool stats_position_before(struct ledger *ledger, int64_t time, int64_t *position,
                           struct error *error) {
    bool counted;
    *position = 0;
    if (!query_has_table(ledger, "stats_hours", &counted, error))
        return false;
    if (!counted)
        return true;
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT coalesce((SELECT min(first) - 1 FROM stats_hours"
                               " WHERE hour >= ?), position) FROM stats_position",
                               "i", time / HOUR * HOUR);
    *position = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}
