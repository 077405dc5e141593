/*
 * Reads a batch of records out of turn, and then adds its sums, saves its spells and moves the
 * position in one commit. If another process moved the position meanwhile, the batch is thrown
 * away. Nothing here is on the path of storing a record.
 */
#include "stats/batch.h"

#include "base/text.h"
#include "base/utf8.h"
#include "ledger/store.h"

#include <stdlib.h>

enum { BATCH_RECORDS = 4000, MOST_SUMS = 1000, MOST_SPELLS = 400 };
enum { SUMS_OF_A_RECORD = 10 }; /* More than any one record adds. */

/* The lines of other kinds, receipts above all, are not even read. */
#define FIX_KINDS "proposal approval execution verification"
#define READ_KINDS "event delivery call report ack ruling " FIX_KINDS

static const char *const migrations[] = {
    "CREATE TABLE stats (measure INTEGER NOT NULL, hour INTEGER NOT NULL, name TEXT NOT NULL,"
    "  count INTEGER NOT NULL, nanodollars INTEGER NOT NULL, PRIMARY KEY (measure, hour, name))"
    "  WITHOUT ROWID;"
    "CREATE TABLE stats_position (position INTEGER NOT NULL);"
    "INSERT INTO stats_position VALUES (0);",

    /*
     * The chain is read again from its start. The measures before MEASURE_FIXES stay, since they
     * hold what has been pruned, and are passed over up to the position that they had reached.
     */
    "ALTER TABLE stats_position ADD reached INTEGER NOT NULL DEFAULT 0;"
    "UPDATE stats_position SET reached = position, position = 0;"
    "DELETE FROM stats WHERE measure = 10;"
    "INSERT INTO stats SELECT measure, 1 << 63, name, sum(count), sum(nanodollars) FROM stats"
    "  WHERE measure > 2 GROUP BY measure, name;"
    "CREATE TABLE stats_hours (hour INTEGER PRIMARY KEY, first INTEGER NOT NULL);"
    "CREATE TABLE spells (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state INTEGER,"
    "  waits INTEGER, ruled INTEGER, marks INTEGER, opened_at INTEGER, closed_at INTEGER,"
    "  ruled_at INTEGER, alerts INTEGER, messages INTEGER, calls INTEGER, unpriced INTEGER,"
    "  nanodollars INTEGER, firing INTEGER, latest INTEGER, card INTEGER, report INTEGER,"
    "  person INTEGER, proposal INTEGER, fix INTEGER, disputed INTEGER);"
    "CREATE INDEX spells_open ON spells (number) WHERE state = 1;"
    "CREATE INDEX spells_waiting ON spells (number) WHERE waits;"
    "CREATE INDEX spells_disputed ON spells (number) WHERE disputed;"
    "CREATE INDEX spells_worked ON spells (number) WHERE report + proposal > 0;"
    "CREATE INDEX spells_by_ruling ON spells (ruled_at, ruled) WHERE ruled;",

    /* The same sums by day, so that a long period is not read hour by hour. */
    "CREATE TABLE stats_days (measure INTEGER NOT NULL, day INTEGER NOT NULL, name TEXT NOT NULL,"
    "  count INTEGER NOT NULL, nanodollars INTEGER NOT NULL, PRIMARY KEY (measure, day, name))"
    "  WITHOUT ROWID;"
    "INSERT INTO stats_days SELECT measure, hour - hour % 86400000, name, sum(count),"
    "  sum(nanodollars) FROM stats WHERE hour >= 0 GROUP BY 1, 2, 3;",
};

/* The stretch of the chain that a batch covers, after from and up to to. */
struct stretch {
    int64_t from;
    int64_t to;
    int64_t reached; /* By the first release's measures. */
};

static void batch_release(struct batch *batch) {
    free(batch->sums);
    free(batch->spells);
    json_decref(batch->spell_places);
    json_decref(batch->prices);
    json_decref(batch->firsts);
}

/* Records come in order of time, so the search stops at another hour; storing merges the rest. */
struct sum *batch_add(struct batch *batch, enum measure measure, const char *name) {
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

/* The spell lives until the next is asked for. */
static bool find_spell(struct batch *batch, const char *id, int64_t position, struct spell **spell,
                       struct error *error) {
    if (json_object_get(batch->spell_places, id) == NULL) {
        batch->spells = xresize(batch->spells, batch->spell_count + 1, sizeof **spell);
        if (!spell_load(batch->ledger, id, &batch->spells[batch->spell_count], error))
            return false;
        json_object_set_new_nocheck(batch->spell_places, id,
                                    json_integer((json_int_t)batch->spell_count++));
    }
    *spell = &batch->spells[field_integer(batch->spell_places, id)];
    if ((*spell)->number == 0)
        (*spell)->number = position;
    return true;
}

/* One report may cover a burst of episodes. It adds to those that are known, and opens none. */
static bool share_report(struct batch *batch, const struct entry *report, struct error *error) {
    node_foreach (member, node_get(report->record.root, "episodes")) {
        AUTO_FREE char *id = node_text(member);
        struct spell *spell;
        if (node_equals(node_get(report->record.root, "episode"), id))
            continue;
        if (!find_spell(batch, id, 0, &spell, error))
            return false;
        spell_follow(spell, report);
    }
    return true;
}

static bool follow(struct batch *batch, struct entry *entry, const char *episode,
                   struct error *error) {
    const struct record *record = &entry->record;
    const struct id proposal =
        text_is(record->kind, "proposal") ? record->id : record_id_in(record, "proposal");
    if (*episode == '\0' && text_among(record->kind, FIX_KINDS))
        episode = proposal.text;
    if (*episode == '\0')
        return true;
    struct spell *spell;
    if ((text_is(record->kind, "approval") &&
         !store_position(batch->ledger, proposal.text, &entry->proposal, error)) ||
        !find_spell(batch, episode, entry->position, &spell, error))
        return false;
    const enum spell_state was = spell->state;
    spell_follow(spell, entry);
    measure_change(batch, record, was, spell);
    return !text_is(record->kind, "report") || share_report(batch, entry, error);
}

/* Only what is over gets pruned, though its alert may stay on for the sake of a ruling. */
static bool follow_pruned(struct batch *batch, const char *episode, int64_t position,
                          struct error *error) {
    struct spell *spell;
    if (!find_spell(batch, episode, position, &spell, error))
        return false;
    if (spell->state <= SPELL_OPEN)
        spell->state = SPELL_PRUNED;
    return true;
}

static void enter_hour(struct batch *batch, const struct entry *entry) {
    const int64_t hour = entry->at / HOUR * HOUR;
    if (hour != batch->hour || json_array_size(batch->firsts) == 0)
        json_array_append_new(batch->firsts,
                              json_pack("[I, I]", (json_int_t)hour, (json_int_t)entry->position));
    batch->hour = hour;
}

static bool count_record(struct batch *batch, struct scanner *scanner, const struct rows *index,
                         struct error *error) {
    struct entry entry = {.position = rows_integer(index, 0)};
    const char *kind = rows_text(index, 1), *episode = rows_text(index, 3);
    if (!time_parse(rows_text(index, 2), &entry.at))
        return true;
    enter_hour(batch, &entry);
    batch_add(batch, MEASURE_RECORDS, kind);
    if (!text_among(kind, READ_KINDS))
        return true;
    AUTO_ROWS rows = sql_query(batch->ledger, "SELECT line FROM contents WHERE position = ?", "i",
                               entry.position);
    size_t length = 0;
    const char *line = rows_next(&rows) ? rows_bytes(&rows, 0, &length) : "";
    const bool counted =
        record_read(&entry.record, scanner, line, length) == NULL
            ? measure_record(batch, &entry.record, error) && follow(batch, &entry, episode, error)
            : *episode == '\0' || follow_pruned(batch, episode, entry.position, error);
    return counted && rows_end(&rows, error);
}

/* A batch lies wholly before the place that was reached, or wholly after it. */
static bool gather(struct batch *batch, struct stretch *stretch, bool *more, struct error *error) {
    AUTO_SCANNER scanner = {0};
    AUTO_ROWS rows = sql_query(
        batch->ledger,
        "SELECT position, kind, at, episode FROM records WHERE position > ? ORDER BY position", "i",
        stretch->from);
    for (int read = 0; (*more = rows_next(&rows)); read++) {
        if (read == BATCH_RECORDS || batch->count + SUMS_OF_A_RECORD > MOST_SUMS ||
            batch->spell_count >= MOST_SPELLS || (read > 0 && stretch->to == stretch->reached))
            break;
        if (!count_record(batch, &scanner, &rows, error))
            return false;
        stretch->to = rows_integer(&rows, 0);
    }
    return rows_end(&rows, error);
}

#define ADD_TO(table)                                                                              \
    "INSERT INTO " table " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"                           \
    " SET count = count + ?4, nanodollars = nanodollars + ?5"

static bool keep_sum(struct ledger *ledger, const struct sum *sum, struct error *error) {
    const struct {
        const char *statement;
        int64_t time;
        bool wanted;
    } places[] = {{ADD_TO("stats"), sum->hour, true},
                  {ADD_TO("stats_days"), sum->hour / DAY * DAY, sum->hour >= 0},
                  {ADD_TO("stats"), ALL_TIME.from, sum->measure > MEASURE_PAGES}};
    bool kept = true;
    for (size_t i = 0; kept && i < COUNT(places); i++)
        kept = !places[i].wanted ||
               sql_write(ledger, error, places[i].statement, "iitii", (int64_t)sum->measure,
                         places[i].time, sum->name, sum->count, sum->nanodollars);
    return kept;
}

static bool keep_batch(const struct batch *batch, bool again, struct error *error) {
    struct ledger *ledger = batch->ledger;
    bool kept = true;
    for (size_t i = 0; kept && i < batch->count; i++)
        kept = (again && batch->sums[i].measure < MEASURE_FIXES) ||
               keep_sum(ledger, &batch->sums[i], error);
    for (size_t i = 0; kept && i < batch->spell_count; i++)
        kept = batch->spells[i].number == 0 || spell_save(ledger, &batch->spells[i], error);
    for (size_t i = 0; kept && i < json_array_size(batch->firsts); i++) {
        const json_t *pair = json_array_get(batch->firsts, i);
        kept = sql_write(ledger, error, "INSERT OR IGNORE INTO stats_hours VALUES (?, ?)", "ii",
                         (int64_t)json_integer_value(json_array_get(pair, 0)),
                         (int64_t)json_integer_value(json_array_get(pair, 1)));
    }
    return kept;
}

static bool keep(const struct batch *batch, struct stretch stretch, struct error *error) {
    return sql_write(batch->ledger, error,
                     "UPDATE stats_position SET position = ? WHERE position = ?", "ii", stretch.to,
                     stretch.from) &&
           (sql_changes(batch->ledger) == 0 ||
            keep_batch(batch, stretch.to <= stretch.reached, error)) &&
           ledger_commit(batch->ledger, error);
}

static bool find_start(struct ledger *ledger, struct stretch *stretch, struct error *error) {
    static const struct schema schema = {"stats", migrations, COUNT(migrations)};
    if (!ledger_commit(ledger, error) || !ledger_require(ledger, &schema, error))
        return false;
    AUTO_ROWS rows = sql_query(ledger, "SELECT position, reached FROM stats_position", "");
    *stretch = (struct stretch){0};
    if (rows_next(&rows)) {
        stretch->from = stretch->to = rows_integer(&rows, 0);
        stretch->reached = rows_integer(&rows, 1);
    }
    return rows_end(&rows, error);
}

static bool advance(struct ledger *ledger, bool *more, struct error *error) {
    AUTO(batch_release)
    struct batch batch = {.ledger = ledger,
                          .sums = xalloc(MOST_SUMS, sizeof(struct sum)),
                          .spell_places = json_object(),
                          .prices = json_object(),
                          .firsts = json_array()};
    struct stretch stretch;
    return find_start(ledger, &stretch, error) && gather(&batch, &stretch, more, error) &&
           (stretch.to == stretch.from || keep(&batch, stretch, error));
}

bool stats_update_within(struct ledger *ledger, int64_t time, struct error *error) {
    const int64_t began = clock_elapsed();
    bool more;
    do {
        if (!advance(ledger, &more, error))
            return false;
    } while (more && clock_elapsed() - began < time);
    return true;
}

bool stats_update(struct ledger *ledger, struct error *error) {
    return stats_update_within(ledger, INT64_MAX, error);
}
