#include "run/queue.h"

#include "base/file.h"
#include "base/text.h"
#include "ledger/sql.h"
#include "ledger/state.h"
#include "json/field.h"

#include <fcntl.h>
#include <stdlib.h>

#define THREAD_CLAIM "investigation"

static const char *const migrations[] = {
    "CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, thread TEXT NOT NULL,"
    "  config TEXT NOT NULL, queued_at INTEGER NOT NULL, open INTEGER NOT NULL DEFAULT 1,"
    "  attempts INTEGER NOT NULL DEFAULT 0, stopped_by TEXT, question TEXT, progress TEXT,"
    "  event TEXT NOT NULL);"
    "CREATE INDEX runs_open ON runs (config) WHERE open;"
    "CREATE INDEX runs_by_thread ON runs (thread);",
};

void run_release(struct run *run) {
    json_decref(run->event);
    json_decref(run->progress);
    free(run->question);
    *run = (struct run){0};
}

bool queue_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"runs", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool queue_add(const struct queue *queue, const struct run *run, struct error *error) {
    AUTO_FREE char *event = tree_text(run->event);
    return sql_write(queue->ledger, error,
                     "INSERT OR IGNORE INTO runs (id, thread, config, queued_at, question, event)"
                     " VALUES (?, ?, ?, ?, ?, ?)",
                     "tttitt", run->id.text, run->thread.text, queue->config->path, clock_now(),
                     run->question, event);
}

bool queue_load(const struct queue *queue, const char *id, struct run *run, struct error *error) {
    const struct id wanted = id_from(id);
    run_release(run);
    AUTO_ROWS rows = sql_query(
        queue->ledger,
        "SELECT thread, open, config, attempts, queued_at, event, question, progress, stopped_by,"
        "  (SELECT id FROM runs WHERE thread = this.thread AND number < this.number"
        "   ORDER BY number DESC LIMIT 1)"
        " FROM runs AS this WHERE id = ?",
        "t", wanted.text);
    if (rows_next(&rows))
        *run = (struct run){.id = wanted,
                            .thread = id_from(rows_text(&rows, 0)),
                            .open = rows_integer(&rows, 1) != 0,
                            .ours = text_is(rows_text(&rows, 2), queue->config->path),
                            .attempts = rows_integer(&rows, 3),
                            .queued_at = rows_integer(&rows, 4),
                            .event = tree_parse(rows_text(&rows, 5)),
                            .question =
                                *rows_text(&rows, 6) != '\0' ? xstrdup(rows_text(&rows, 6)) : NULL,
                            .progress = tree_parse(rows_text(&rows, 7)),
                            .stopped_by = id_from(rows_text(&rows, 8)),
                            .previous = id_from(rows_text(&rows, 9))};
    return rows_end(&rows, error);
}

bool queue_newest(const struct queue *queue, const char *thread, struct id *id,
                  struct error *error) {
    AUTO_ROWS rows =
        sql_query(queue->ledger,
                  "SELECT id FROM runs WHERE thread = ? ORDER BY number DESC LIMIT 1", "t", thread);
    *id = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error);
}

static bool gather(struct rows *rows, struct list *ids, struct error *error) {
    while (rows_next(rows))
        list_add(ids, rows_text(rows, 0));
    return rows_end(rows, error);
}

bool queue_list(const struct queue *queue, int64_t few, struct list *ids, struct error *error) {
    AUTO_ROWS rows =
        sql_query(queue->ledger,
                  "SELECT id, number FROM runs WHERE open UNION SELECT id, number FROM runs"
                  " WHERE number > (SELECT max(number) FROM runs) - ? ORDER BY 2",
                  "i", few);
    return gather(&rows, ids, error);
}

bool queue_match(const struct queue *queue, const char *typed, struct list *ids,
                 struct error *error) {
    AUTO_ROWS rows = sql_query(
        queue->ledger, "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2", "t", typed);
    return gather(&rows, ids, error);
}

bool queue_length(const struct queue *queue, int64_t most, int64_t *length, struct error *error) {
    AUTO_ROWS rows =
        sql_query(queue->ledger,
                  "SELECT count(*) FROM (SELECT 1 FROM runs WHERE open AND config = ? LIMIT ?)",
                  "ti", queue->config->path, most);
    *length = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

bool queue_claim(const struct queue *queue, const char *thread, struct claim *claim,
                 struct error *error) {
    return claim_try(claim, queue->config->state, THREAD_CLAIM, thread, error);
}

bool queue_is_claimed(const struct queue *queue, const char *thread) {
    struct error ignored;
    AUTO_CLOSE int locks = state_open(queue->config->state, STATE_LOCKS, O_RDWR, &ignored);
    return locks >= 0 && claim_is_taken(locks, THREAD_CLAIM, thread);
}

bool queue_claim_next(const struct queue *queue, struct claim *claim, struct id *id,
                      struct error *error) {
    AUTO_ROWS rows = sql_query(
        queue->ledger,
        "SELECT id, thread FROM runs AS this WHERE open AND config = ? AND NOT EXISTS"
        " (SELECT 1 FROM runs WHERE thread = this.thread AND number < this.number AND open)"
        " ORDER BY number",
        "t", queue->config->path);
    while (!claim_held(claim) && rows_next(&rows)) {
        *id = id_from(rows_text(&rows, 0));
        if (!queue_claim(queue, rows_text(&rows, 1), claim, error))
            return false;
    }
    return rows_end(&rows, error);
}

bool queue_count_attempt(const struct queue *queue, const struct run *run, struct error *error) {
    AUTO_FREE char *event = tree_text(run->event);
    return sql_write(queue->ledger, error,
                     "UPDATE runs SET attempts = attempts + 1, event = ? WHERE id = ?", "tt", event,
                     run->id.text);
}

bool queue_save_progress(const struct queue *queue, const char *id, const json_t *progress,
                         struct error *error) {
    AUTO_FREE char *text = tree_text(progress);
    return sql_write(queue->ledger, error, "UPDATE runs SET progress = ? WHERE id = ?", "tt", text,
                     id);
}

bool queue_ask_to_stop(const struct queue *queue, const char *id, const char *actor,
                       struct error *error) {
    return sql_write(queue->ledger, error, "UPDATE runs SET stopped_by = ? WHERE id = ? AND open",
                     "tt", actor, id);
}

bool queue_finish(const struct queue *queue, const char *id, struct error *error) {
    return sql_write(queue->ledger, error, "UPDATE runs SET open = 0, progress = NULL WHERE id = ?",
                     "t", id);
}

struct id queue_stopped_by(const struct queue *queue, const char *id) {
    AUTO_ROWS rows = sql_query(queue->ledger, "SELECT stopped_by FROM runs WHERE id = ?", "t", id);
    return id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
}
