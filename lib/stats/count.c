/*
 * Reads a batch of records out of turn, and then adds its sums and moves the position in one
 * commit. If another process moved the position meanwhile, the batch is thrown away.
 */
#include "stats/stats.h"

#include "base/text.h"
#include "base/utf8.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#include <stdlib.h>

enum { BATCH_RECORDS = 4000, MOST_SUMS = 1000, NAME_LIMIT = 120, MOST_USD = 1000 * 1000 };

static const char *const migrations[] = {
    "CREATE TABLE stats (measure INTEGER NOT NULL, hour INTEGER NOT NULL, name TEXT NOT NULL,"
    "  count INTEGER NOT NULL, nanodollars INTEGER NOT NULL, PRIMARY KEY (measure, hour, name))"
    "  WITHOUT ROWID;"
    "CREATE TABLE stats_position (position INTEGER NOT NULL);"
    "INSERT INTO stats_position VALUES (0);",
};

struct sum {
    enum measure measure;
    int64_t hour;
    char name[NAME_LIMIT + 1];
    int64_t count;
    int64_t nanodollars;
};

struct batch {
    struct sum *sums;
    size_t count;
    int64_t hour; /* Of the record in hand. */
};

static void batch_release(struct batch *batch) {
    free(batch->sums);
}

/* Records come in order of time, so the search stops at another hour; storing merges the rest. */
static struct sum *add(struct batch *batch, enum measure measure, const char *name) {
    struct sum fresh = {.measure = measure, .hour = batch->hour, .count = 1};
    memcpy(fresh.name, name, utf8_fit(name, strlen(name), NAME_LIMIT));
    for (size_t i = batch->count; i > 0 && batch->sums[i - 1].hour == batch->hour; i--) {
        struct sum *sum = &batch->sums[i - 1];
        if (sum->measure == measure && text_is(sum->name, fresh.name)) {
            sum->count++;
            return sum;
        }
    }
    batch->sums[batch->count] = fresh;
    return &batch->sums[batch->count++];
}

static struct sum *add_by(struct batch *batch, enum measure measure, const struct node *name) {
    AUTO_FREE char *text = node_is(name, NODE_STRING) ? node_text(name) : NULL;
    return add(batch, measure, text != NULL ? text : "");
}

static void count_event(struct batch *batch, const struct record *event) {
    const struct node *root = event->root, *verdict = node_get(root, "verdict"),
                      *rule = node_get(root, "rule"), *held = node_get(root, "held");
    if (verdict == NULL || node_equals(held, "heartbeat"))
        return;
    add_by(batch, MEASURE_VERDICTS, node_get(verdict, "route"));
    if (!node_equals(node_get(root, "status"), "firing"))
        return;
    if (!node_is(rule, NODE_STRING) || rule->length == 0)
        rule = node_get(root, "source");
    add_by(batch, MEASURE_ALERTS, rule);
    if (node_is(held, NODE_STRING))
        add_by(batch, MEASURE_HELD, held);
    else
        add_by(batch, MEASURE_PAGES, rule);
    if (!node_equals(held, "repeat") &&
        node_equals(node_get(root, "episode"), id_derive(event->id.text, "episode").text))
        add_by(batch, MEASURE_EPISODES, rule);
}

static void count_call(struct batch *batch, const struct record *call) {
    const struct node *who = node_get(call->root, "who"), *cost = node_get(call->root, "cost_usd");
    if (!node_is(node_get(call->root, "model"), NODE_STRING))
        return;
    const double usd = node_is(cost, NODE_NUMBER) ? strtod(cost->text, NULL) : -1;
    if (usd >= 0 && usd < MOST_USD)
        add_by(batch, MEASURE_SPEND, who)->nanodollars += (int64_t)(usd * 1e9 + 0.5);
    else
        add_by(batch, MEASURE_UNPRICED, who);
}

static void count_delivery(struct batch *batch, const struct record *delivery) {
    if (node_equals(node_get(delivery->root, "state"), "sent"))
        add_by(batch, MEASURE_INTERRUPTIONS, node_get(delivery->root, "card_kind"));
}

static void count_report(struct batch *batch, const struct record *report) {
    add_by(batch, MEASURE_REPORTS, node_get(report->root, "outcome"));
}

static void count_ruling(struct batch *batch, const struct record *ruling) {
    if (node_is(node_get(ruling->root, "inferred"), NODE_TRUE))
        add(batch, MEASURE_RULINGS, "inferred");
    else if (node_is(node_get(ruling->root, "regret"), NODE_TRUE))
        add(batch, MEASURE_RULINGS, "regret");
    else
        add_by(batch, MEASURE_RULINGS, node_get(ruling->root, "ruling"));
}

static void count_verification(struct batch *batch, const struct record *verification) {
    const struct node *held = node_get(verification->root, "held");
    add(batch, MEASURE_FIXES,
        node_is(held, NODE_TRUE)    ? "held"
        : node_is(held, NODE_FALSE) ? "did not hold"
                                    : "not proved");
}

static const struct counter {
    const char *kind;
    void (*count)(struct batch *batch, const struct record *record);
} counters[] = {
    {"event", count_event},   {"call", count_call},     {"delivery", count_delivery},
    {"report", count_report}, {"ruling", count_ruling}, {"verification", count_verification},
};

/* More than any one record adds. */
enum { SUMS_OF_A_RECORD = 8 };

static bool count_record(struct batch *batch, struct scanner *scanner, const struct rows *entry,
                         struct error *error) {
    const struct counter *counter = counters;
    int64_t at;
    while (counter < counters + COUNT(counters) && !text_is(counter->kind, rows_text(entry, 1)))
        counter++;
    if (counter == counters + COUNT(counters) || !time_parse(rows_text(entry, 2), &at))
        return true;
    AUTO_ROWS rows = sql_query(entry->ledger, "SELECT line FROM contents WHERE position = ?", "i",
                               rows_integer(entry, 0));
    struct record record;
    size_t length = 0;
    const char *line = rows_next(&rows) ? rows_bytes(&rows, 0, &length) : "";
    batch->hour = at / HOUR * HOUR;
    if (record_read(&record, scanner, line, length) == NULL)
        counter->count(batch, &record);
    return rows_end(&rows, error);
}

static bool gather(struct ledger *ledger, struct batch *batch, int64_t *position, bool *more,
                   struct error *error) {
    AUTO_SCANNER scanner = {0};
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT position, kind, at FROM records WHERE position > ? ORDER BY position", "i",
        *position);
    for (int read = 0; (*more = rows_next(&rows)); read++) {
        if (read == BATCH_RECORDS || batch->count + SUMS_OF_A_RECORD > MOST_SUMS)
            break;
        if (!count_record(batch, &scanner, &rows, error))
            return false;
        *position = rows_integer(&rows, 0);
    }
    return rows_end(&rows, error);
}

static bool keep(struct ledger *ledger, const struct batch *batch, int64_t from, int64_t to,
                 struct error *error) {
    bool kept = sql_write(
        ledger, error, "UPDATE stats_position SET position = ? WHERE position = ?", "ii", to, from);
    const bool ours = kept && sql_changes(ledger) > 0;
    for (size_t i = 0; kept && ours && i < batch->count; i++) {
        const struct sum *sum = &batch->sums[i];
        kept = sql_write(ledger, error,
                         "INSERT INTO stats VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                         " SET count = count + ?4, nanodollars = nanodollars + ?5",
                         "iitii", (int64_t)sum->measure, sum->hour, sum->name, sum->count,
                         sum->nanodollars);
    }
    return kept && ledger_commit(ledger, error);
}

static bool read_position(struct ledger *ledger, int64_t *position, struct error *error) {
    static const struct schema schema = {"stats", migrations, COUNT(migrations)};
    if (!ledger_commit(ledger, error) || !ledger_require(ledger, &schema, error))
        return false;
    AUTO_ROWS rows = sql_query(ledger, "SELECT position FROM stats_position", "");
    *position = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

bool stats_advance(struct ledger *ledger, bool *more, struct error *error) {
    AUTO(batch_release) struct batch batch = {.sums = xalloc(MOST_SUMS, sizeof(struct sum))};
    int64_t from;
    if (!read_position(ledger, &from, error))
        return false;
    int64_t to = from;
    return gather(ledger, &batch, &to, more, error) &&
           (to == from || keep(ledger, &batch, from, to, error));
}

bool stats_update(struct ledger *ledger, struct error *error) {
    bool counted = true;
    for (bool more = true; counted && more;)
        counted = stats_advance(ledger, &more, error);
    return counted;
}
