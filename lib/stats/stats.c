/* Questions to the tables that count.c keeps. */
#include "stats/stats.h"

#include "ledger/query.h"
#include "ledger/sql.h"
#include "json/field.h"

/* The whole days of a period, from ?3 to ?4, and the hours before and after them. */
#define WITHIN(condition)                                                                          \
    " FROM (SELECT * FROM stats WHERE measure = ?1 AND hour >= ?2 AND hour < ?3" condition         \
    " UNION ALL SELECT * FROM stats_days WHERE measure = ?1 AND day >= ?3 AND day < ?4" condition  \
    " UNION ALL SELECT * FROM stats WHERE measure = ?1 AND hour >= ?4 AND hour < ?5" condition ")"

static struct period whole_days(struct period period) {
    const struct period days = {(period.from + DAY - 1) / DAY * DAY, period.to / DAY * DAY};
    return period.from >= 0 && days.from < days.to ? days : (struct period){period.to, period.to};
}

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
    const struct period days = whole_days(period);
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT sum(count), total(nanodollars)" WITHIN(" AND (?6 IS NULL OR name = ?6)"),
        "iiiiit", (int64_t)measure, period.from, days.from, days.to, period.to, name);
    *total = rows_next(&rows) ? amount_in(&rows) : (struct amount){0};
    return rows_end(&rows, error);
}

bool stats_ranking(struct ledger *ledger, enum measure measure, struct period period, int64_t most,
                   json_t *ranking, struct error *error) {
    const struct period days = whole_days(period);
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT sum(count), total(nanodollars), name" WITHIN(
                      "") " GROUP BY name ORDER BY 1 DESC, name LIMIT ?6",
                  "iiiiii", (int64_t)measure, period.from, days.from, days.to, period.to, most);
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
