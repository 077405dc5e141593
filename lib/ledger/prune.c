/*
 * What must stay is listed once, out of turn, after the cursors have been read. Finished work can
 * become unfinished again only through a new record in its episode, and that is looked for in the
 * turn that drops each body.
 */
#include "ledger/prune.h"

#include "base/text.h"
#include "ledger/pruned.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "ledger/verify.h"

#define LONGEST_TURN 8 /* Milliseconds. */

enum { MOST_CANDIDATES = 1000, RECORDS_SEARCHED = 20000 };

struct pruning {
    struct ledger *ledger;
    const struct prune_order *order;
    struct prune_result *result;
    struct time_text before;
    json_t *holds;
    struct scanner scanner;

    int64_t head;
    int64_t passed; /* By every cursor. With no cursor it binds only what is fed. */
    char *laggard;  /* The same as a reason. */
    bool has_cursor;

    /* What this turn has dropped. */
    json_t *ranges;
    json_t *kinds;
};

static void pruning_release(struct pruning *pruning) {
    json_decref(pruning->holds);
    json_decref(pruning->ranges);
    json_decref(pruning->kinds);
    scanner_release(&pruning->scanner);
    free_pointer(&pruning->laggard);
}

void prune_result_release(struct prune_result *result) {
    json_decref(result->kept);
}

static void tally(json_t *counts, const char *name) {
    field_set_integer(counts, name, field_integer(counts, name) + 1);
}

/* A cursor whose place in the chain is gone starts again from the first record. */
static bool read_cursors(struct pruning *pruning, struct error *error) {
    AUTO_ROWS rows = sql_query(pruning->ledger,
                               "SELECT coalesce(records.position, 0), name FROM cursors"
                               " LEFT JOIN records USING (position, link) ORDER BY 1 LIMIT 1",
                               "");
    pruning->has_cursor = rows_next(&rows);
    pruning->passed = pruning->has_cursor ? rows_integer(&rows, 0) : 0;
    pruning->laggard = pruning->has_cursor
                           ? xformat("what the cursor %s has not passed", rows_text(&rows, 1))
                           : xstrdup("what no cursor has passed");
    return rows_end(&rows, error) && store_head(pruning->ledger, &pruning->head, error);
}

/* A cursor moves only when there is something to feed, and has no business with the rest. */
static bool pass_what_is_not_fed(struct pruning *pruning, struct error *error) {
    AUTO_ROWS rows = sql_query(
        pruning->ledger,
        "SELECT position FROM records WHERE position > ? AND fed ORDER BY position LIMIT 1", "i",
        pruning->passed);
    pruning->passed = rows_next(&rows) ? rows_integer(&rows, 0) - 1 : pruning->head;
    return rows_end(&rows, error);
}

static const char *hold_on(const struct pruning *pruning, const char *name) {
    return json_string_value(json_object_get(pruning->holds, name));
}

static bool is_awaited(const struct pruning *pruning, int64_t position, bool fed) {
    return position > pruning->passed && (fed || pruning->has_cursor);
}

/* A story goes whole or not at all. Its last few records tell whether it is over. */
static bool weigh_episode(const struct pruning *pruning, const char *episode, const char **reason,
                          struct error *error) {
    *reason = hold_on(pruning, episode);
    AUTO_ROWS rows = sql_query(
        pruning->ledger,
        "SELECT position, at, fed FROM records WHERE episode = ? ORDER BY position DESC LIMIT 16",
        "t", episode);
    while (*reason == NULL && rows_next(&rows)) {
        if (rows_integer(&rows, 0) > pruning->head ||
            strcmp(rows_text(&rows, 1), pruning->before.text) >= 0)
            *reason = "episodes that went on";
        else if (is_awaited(pruning, rows_integer(&rows, 0), rows_integer(&rows, 2) != 0))
            *reason = pruning->laggard;
    }
    return rows_end(&rows, error);
}

/* A receipt belongs to the episodes of its events, whose ids begin with its own. */
static bool weigh_receipt(const struct pruning *pruning, const char *id, const char **reason,
                          struct error *error) {
    AUTO_ROWS rows =
        sql_query(pruning->ledger,
                  "SELECT episode FROM records WHERE id > ?1 || '-' AND id < ?1 || '.'", "t", id);
    while (*reason == NULL && rows_next(&rows)) {
        if (!weigh_episode(pruning, rows_text(&rows, 0), reason, error))
            return false;
    }
    return rows_end(&rows, error);
}

/* Leaves the reason for which a record stays, or NULL. */
static bool weigh(const struct pruning *pruning, const struct rows *entry, const char **reason,
                  struct error *error) {
    const char *id = rows_text(entry, ENTRY_ID), *episode = rows_text(entry, ENTRY_EPISODE);
    *reason = is_awaited(pruning, rows_integer(entry, ENTRY_POSITION),
                         rows_integer(entry, ENTRY_FED) != 0)
                  ? pruning->laggard
                  : hold_on(pruning, id);
    if (*reason != NULL)
        return true;
    if (text_is(rows_text(entry, ENTRY_KIND), "receipt"))
        return weigh_receipt(pruning, id, reason, error);
    return *episode == '\0' || weigh_episode(pruning, episode, reason, error);
}

static void add_to_ranges(json_t *ranges, int64_t position) {
    json_t *last = json_array_get(json_array_get(ranges, json_array_size(ranges) - 1), 1);
    if (last != NULL && json_integer_value(last) == position - 1)
        json_integer_set(last, position);
    else
        json_array_append_new(ranges,
                              json_pack("[I, I]", (json_int_t)position, (json_int_t)position));
}

/* To drop a body that had been changed would be to destroy the proof of that. */
static bool consider(struct pruning *pruning, int64_t position, struct error *error) {
    AUTO_ROWS entry =
        sql_query(pruning->ledger, SELECT_ENTRIES " WHERE position = ?", "i", position);
    size_t length = 0;
    const char *reason;
    if (rows_next(&entry))
        rows_bytes(&entry, ENTRY_LINE, &length);
    if (length == 0) /* Another prune was here first. */
        return rows_end(&entry, error);
    if (!weigh(pruning, &entry, &reason, error))
        return false;
    if (reason != NULL) {
        tally(pruning->result->kept, reason);
        return true;
    }
    struct id id = id_from(rows_text(&entry, ENTRY_ID));
    const char *fault = verify_entry(&entry, &pruning->scanner, &id);
    if (fault != NULL)
        return fail(error, EX_DATAERR, "record %lld (%s): %s; pruning stopped, see verify",
                    (long long)position, id.text, fault);
    add_to_ranges(pruning->ranges, position);
    tally(pruning->kinds, rows_text(&entry, ENTRY_KIND));
    pruning->result->records++;
    pruning->result->bytes += (int64_t)length;
    return rows_end(&entry, error) &&
           (pruning->order->dry_run ||
            sql_write(pruning->ledger, error, "DELETE FROM contents WHERE position = ?", "i",
                      position));
}

static bool account_for_turn(const struct pruning *pruning, struct error *error) {
    struct ledger *ledger = pruning->ledger;
    struct digest_text digest;
    int64_t position;
    if (!pruned_digest(ledger, pruning->ranges, &digest, error))
        return false;
    json_auto_t *record = record_new(PRUNE_KIND, id_fresh().text);
    field_set_text(record, "actor", pruning->order->actor);
    field_set_text(record, "before", pruning->before.text);
    json_object_set(record, "kinds", pruning->kinds);
    json_object_set(record, "ranges", pruning->ranges);
    field_set_text(record, "index", digest.text);
    bool noted = store_tree(ledger, record, error) && store_head(ledger, &position, error);
    for (size_t i = 0; noted && i < json_array_size(pruning->ranges); i++) {
        const json_t *first = json_array_get(json_array_get(pruning->ranges, i), 0);
        noted = sql_write(ledger, error, "REPLACE INTO prunings VALUES (?, ?)", "ii",
                          (int64_t)json_integer_value(first), position);
    }
    return noted;
}

/* Takes one turn, and moves next past the candidates that it dealt with. */
static bool take_turn(struct pruning *pruning, const int64_t *candidates, size_t count,
                      size_t *next, struct error *error) {
    const bool real = !pruning->order->dry_run;
    json_array_clear(pruning->ranges);
    json_object_clear(pruning->kinds);
    bool done = !real || ledger_begin(pruning->ledger, error);
    const int64_t end = clock_elapsed() + LONGEST_TURN;
    do
        done = done && consider(pruning, candidates[(*next)++], error);
    while (done && *next < count && clock_elapsed() < end);
    return done &&
           (!real || json_array_size(pruning->ranges) == 0 || account_for_turn(pruning, error)) &&
           ledger_commit(pruning->ledger, error);
}

/* Searches out of turn, and only a stretch of the chain, so as not to pin the log for long. */
static bool prune_stretch(struct pruning *pruning, int64_t *after, struct error *error) {
    int64_t candidates[MOST_CANDIDATES];
    size_t count = 0;
    const int64_t last =
        *after + RECORDS_SEARCHED < pruning->head ? *after + RECORDS_SEARCHED : pruning->head;
    AUTO_ROWS rows = sql_query(pruning->ledger,
                               "SELECT position FROM records CROSS JOIN contents USING (position)"
                               " WHERE position > ? AND position <= ? AND at < ?"
                               " AND kind <> '" PRUNE_KIND "' ORDER BY position",
                               "iit", *after, last, pruning->before.text);
    while (count < MOST_CANDIDATES && rows_next(&rows))
        candidates[count++] = rows_integer(&rows, 0);
    *after = count == MOST_CANDIDATES ? candidates[count - 1] : last;
    bool done = rows_end(&rows, error);
    for (size_t next = 0; done && next < count;)
        done = take_turn(pruning, candidates, count, &next, error);
    return done;
}

bool prune_run(struct ledger *ledger, const struct prune_order *order, struct prune_result *result,
               struct error *error) {
    *result = (struct prune_result){.kept = json_object()};
    AUTO(pruning_release)
    struct pruning pruning = {.ledger = ledger,
                              .order = order,
                              .result = result,
                              .before = time_format(order->before),
                              .holds = json_object(),
                              .ranges = json_array(),
                              .kinds = json_object()};
    bool done = read_cursors(&pruning, error) && pass_what_is_not_fed(&pruning, error) &&
                prune_gather_holds(ledger, order, pruning.holds, error);
    for (int64_t after = 0; done && after < pruning.head;)
        done = prune_stretch(&pruning, &after, error);
    return done && (order->dry_run || (prune_trim_tables(ledger, order, &result->rows, error) &&
                                       prune_return_space(ledger, &result->freed, error)));
}
