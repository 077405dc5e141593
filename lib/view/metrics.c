#include "view/metrics.h"

#include "base/text.h"
#include "ledger/cursor.h"
#include "ledger/sql.h"
#include "notify/survey.h"
#include "stats/stats.h"
#include "view/board.h"

#define PROGRAMS "judge probe"

/* What is counted under a name that is not among the values goes under "other". */
static const struct counter {
    const char *name;
    const char *help;
    enum measure measure;
    bool money;
    const char *label; /* NULL for one series, of them all. */
    const char *values;
} counters[] = {
    {"records", "Records stored.", MEASURE_RECORDS, false, "kind",
     "receipt event call report proposal press approval execution verification delivery ruling "
     "silence ack reject"},
    {"verdicts", "Events judged.", MEASURE_VERDICTS, false, "route",
     "recovery reuse rule-reuse ai rule"},
    {"held", "Firings that a gate kept from people.", MEASURE_HELD, false, "gate",
     "late repeat silenced inhibited flapping acked quiet"},
    {"episodes", "Episodes opened.", MEASURE_LEVELS, false, NULL, NULL},
    {"episodes_ended", "Episodes that recovered or expired.", MEASURE_ENDINGS, false, "how",
     "without_a_person with_a_person expired"},
    {"interruptions", "Messages sent; a digest is one.", MEASURE_INTERRUPTIONS, false, "card",
     "verdict recovery expiry report proposal execution verification digest reminder escalation "
     "notice"},
    {"deliveries", "Attempts at cards.", MEASURE_DELIVERIES, false, "state",
     "sent folded retry dead"},
    {"spent_dollars", "What the model calls with a known price cost.", MEASURE_SPEND, true,
     "program", PROGRAMS},
    {"priced_calls", "Model calls whose cost is known.", MEASURE_SPEND, false, "program", PROGRAMS},
    {"unpriced_calls", "Model calls whose cost is unknown.", MEASURE_UNPRICED, false, "program",
     PROGRAMS},
    {"saved_dollars", "What reused verdicts first cost, where that is known.", MEASURE_SAVED, true,
     NULL, NULL},
    {"tool_calls", "Investigators' tool calls.", MEASURE_TOOL_CALLS, false, "result",
     "ran refused"},
    {"reports", "Investigations finished.", MEASURE_REPORTS, false, "outcome",
     "done failed refused"},
    {"rulings", "Rulings recorded.", MEASURE_RULINGS, false, "ruling",
     "useful noise regret inferred"},
    {"fixes", "Fixes, by their last verification.", MEASURE_FIXES, false, "result",
     "held did_not_hold not_proved"},
};

static void add_head(struct buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP hookline_%s %s\n# TYPE hookline_%s %s\n", name, help, name, type);
}

static void add_sample(struct buffer *out, const char *name, const char *label, const char *value,
                       double number) {
    buffer_printf(out, "hookline_%s", name);
    if (label != NULL)
        buffer_printf(out, "{%s=\"%s\"}", label, value);
    buffer_printf(out, " %.15g\n", number);
}

/* Money is summed in whole billionths, so that what is left for "other" is exact. */
static int64_t size_of(const struct counter *counter, struct amount amount) {
    return counter->money ? (int64_t)(amount.usd * 1e9 + 0.5) : amount.count;
}

static bool add_counter(struct ledger *ledger, const struct counter *counter, struct buffer *out,
                        struct error *error) {
    AUTO_FREE char *name = xformat("%s_total", counter->name);
    AUTO_LIST values = {0};
    const double unit = counter->money ? 1e9 : 1;
    struct amount amount;
    if (!stats_total(ledger, counter->measure, NULL, ALL_TIME, &amount, error))
        return false;
    int64_t rest = size_of(counter, amount);
    add_head(out, name, "counter", counter->help);
    list_split(&values, counter->values != NULL ? counter->values : "", " ");
    for (size_t i = 0; i < values.count; i++) {
        if (!stats_total(ledger, counter->measure, values.items[i], ALL_TIME, &amount, error))
            return false;
        add_sample(out, name, counter->label, values.items[i],
                   (double)size_of(counter, amount) / unit);
        rest -= size_of(counter, amount);
    }
    add_sample(out, name, counter->label, "other", (double)rest / unit);
    return true;
}

static void add_gauges(struct buffer *out, const char *name, const char *help, const char *label,
                       const char *keys, const json_t *counts) {
    AUTO_LIST values = {0};
    list_split(&values, keys, " ");
    add_head(out, name, "gauge", help);
    for (size_t i = 0; i < values.count; i++)
        add_sample(out, name, label, values.items[i],
                   (double)field_integer(counts, values.items[i]));
}

static void add_gauge(struct buffer *out, const char *name, const char *help, double number) {
    add_head(out, name, "gauge", help);
    add_sample(out, name, NULL, NULL, number);
}

static bool add_backlog(struct ledger *ledger, struct buffer *out, struct error *error) {
    int64_t passed, oldest;
    if (!cursor_read(ledger, RUN_CURSOR, &passed, error))
        return false;
    /* With min(), SQLite takes the other columns from the row that has the least. */
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT count(*), at, min(position) FROM records WHERE position > ? AND fed", "i",
        passed);
    if (!rows_next(&rows))
        return rows_end(&rows, error);
    const bool behind = time_parse(rows_text(&rows, 1), &oldest) && oldest < clock_now();
    add_gauge(out, "backlog_records", "Records that hook-run has yet to carry through.",
              (double)rows_integer(&rows, 0));
    add_gauge(out, "backlog_age_seconds", "The age of the first of those.",
              behind ? (double)(clock_now() - oldest) / SECOND : 0);
    return true;
}

static bool add_size(struct ledger *ledger, struct buffer *out, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", "");
    if (rows_next(&rows))
        add_gauge(out, "ledger_size_bytes", "The size of the ledger.",
                  (double)rows_integer(&rows, 0));
    return rows_end(&rows, error);
}

static bool add_present(struct ledger *ledger, const json_t *board, struct buffer *out,
                        struct error *error) {
    json_auto_t *letters = json_object();
    if (!survey_counts(ledger, letters, error))
        return false;
    add_gauge(out, "episodes_open", "Episodes that have neither recovered nor expired.",
              (double)field_integer(json_array_get(json_object_get(board, "numbers"), 0), "value"));
    add_gauges(out, "waiting", "What waits on a person.", "what", "approvals alerts dead_cards",
               json_object_get(board, "waiting"));
    add_gauges(out, "outbox_cards", "Cards in the outbox.", "state", "waiting folded parked dead",
               letters);
    return add_backlog(ledger, out, error) && add_size(ledger, out, error);
}

bool metrics_write(struct ledger *ledger, const struct config *config, struct buffer *out,
                   struct error *error) {
    json_auto_t *board = NULL;
    if (!view_board(ledger, config, &(struct board_query){.limit = 1}, &board, error))
        return false;
    /* In one snapshot, or a count that grew between two questions would make "other" fall. */
    AUTO_ROWS snapshot = sql_query(ledger, "SELECT 1 FROM stats_position", "");
    rows_next(&snapshot);
    for (size_t i = 0; i < COUNT(counters); i++) {
        if (!add_counter(ledger, &counters[i], out, error))
            return false;
    }
    return rows_end(&snapshot, error) && add_present(ledger, board, out, error);
}
