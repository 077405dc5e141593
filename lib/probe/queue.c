#include "probe/queue.h"

#include "base/stop.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "probe/reach.h"
#include "probe/walk.h"
#include "record/crew.h"

enum { MOST_ATTEMPTS = 3 };

static const char *const migrations[] = {
    "CREATE TABLE investigations (number INTEGER PRIMARY KEY, episode TEXT NOT NULL UNIQUE,"
    "  config TEXT NOT NULL, attempts INTEGER NOT NULL, event TEXT NOT NULL);"
    "CREATE INDEX investigations_by_config ON investigations (config);",
};

bool queue_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"probe", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool queue_add(struct ledger *ledger, const struct config *config, const json_t *event,
               struct error *error) {
    const char *episode = field_text(event, "episode");
    int64_t reported;
    if (!ledger_begin(ledger, error) ||
        !store_position(ledger, id_derive(episode, "report").text, &reported, error))
        return false;
    AUTO_FREE char *line = reported == 0 ? tree_text(event) : NULL;
    return reported > 0 ||
           sql_write(ledger, error,
                     "INSERT OR IGNORE INTO investigations VALUES (NULL, ?, ?, 0, ?)", "ttt",
                     episode, config->path, line);
}

bool queue_length(struct ledger *ledger, const struct config *config, int64_t most, int64_t *length,
                  struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT count(*) FROM (SELECT 1 FROM investigations WHERE config = ? LIMIT ?)",
        "ti", config->path, most);
    *length = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

/*
 * Claims the oldest investigation that nobody is running; the claim is not held if there is none.
 */
static bool claim_next(struct ledger *ledger, const struct config *config, struct claim *claim,
                       struct id *episode, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT episode FROM investigations WHERE config = ? ORDER BY number",
                  "t", config->path);
    while (!claim_held(claim) && rows_next(&rows)) {
        *episode = id_from(rows_text(&rows, 0));
        if (!claim_try(claim, config->state, "investigation", episode->text, error))
            return false;
    }
    return rows_end(&rows, error);
}

/* Leaves *event NULL if another worker finished it between our look and our claim. */
static bool begin_attempt(struct ledger *ledger, const char *episode, json_t **event,
                          int64_t *attempt, struct error *error) {
    if (!sql_write(ledger, error,
                   "UPDATE investigations SET attempts = attempts + 1 WHERE episode = ?", "t",
                   episode))
        return false;
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT event, attempts FROM investigations WHERE episode = ?", "t", episode);
    if (rows_next(&rows)) {
        *event = tree_parse(rows_text(&rows, 0));
        *attempt = rows_integer(&rows, 1);
    }
    return rows_end(&rows, error) && ledger_commit(ledger, error);
}

static bool investigate(struct inquiry *inquiry, struct runbook *runbook, struct error *error) {
    if (inquiry->attempt > MOST_ATTEMPTS) {
        inquiry_settle(inquiry, "failed",
                       "The investigation was interrupted %d times and was given up.",
                       MOST_ATTEMPTS);
        return true;
    }
    AUTO_LIST faults = {0};
    runbook_choose(runbook, inquiry->config, inquiry->event, &faults);
    for (size_t i = 0; i < faults.count; i++) {
        complain("%s", faults.items[i]);
        tree_append(inquiry->unknown, "Whether a broken runbook applies: %s", faults.items[i]);
    }
    AUTO_SANDBOX sandbox = SANDBOX_NONE;
    if (runbook->name != NULL && !reach_build_sandbox(&sandbox, inquiry->config, error)) {
        inquiry_settle(inquiry, "refused", "Nothing was run, for want of a sandbox. %s.",
                       error->message);
        return true;
    }
    inquiry->sandbox = &sandbox;
    if (runbook->name != NULL)
        return walk_runbook(inquiry, runbook, error);
    inquiry_settle(inquiry, faults.count > 0 ? "failed" : "done",
                   "Nothing was checked: no runbook is for this alert, and no model was used.");
    return true;
}

static bool finish(struct inquiry *inquiry, const char *episode, struct error *error) {
    json_auto_t *results = inquiry_results(inquiry);
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (!store_tree(inquiry->ledger, json_array_get(results, i), error))
            return false;
    }
    if (!sql_write(inquiry->ledger, error, "DELETE FROM investigations WHERE episode = ?", "t",
                   episode) ||
        !ledger_commit(inquiry->ledger, error))
        return false;
    for (size_t i = 0; i < json_array_size(results); i++)
        crew_print(json_array_get(results, i));
    return true;
}

static bool run_claimed(struct ledger *ledger, const struct config *config, const char *episode,
                        struct error *error) {
    json_auto_t *event = NULL;
    int64_t attempt = 0;
    if (!begin_attempt(ledger, episode, &event, &attempt, error))
        return false;
    if (attempt == 0)
        return true;
    AUTO_RUNBOOK runbook = {0};
    AUTO_INQUIRY inquiry = inquiry_start(ledger, config, event, attempt);
    return investigate(&inquiry, &runbook, error) &&
           (stop_requested() || finish(&inquiry, episode, error));
}

static bool run_all(struct ledger *ledger, const struct config *config, struct error *error) {
    while (!stop_requested()) {
        AUTO_CLAIM claim = CLAIM_NONE;
        struct id episode;
        if (!claim_next(ledger, config, &claim, &episode, error))
            return false;
        if (!claim_held(&claim))
            break;
        if (!run_claimed(ledger, config, episode.text, error))
            return false;
    }
    return true;
}

bool queue_drain(struct ledger *ledger, const struct config *config, const char *lane,
                 struct error *error) {
    AUTO_FREE char *lane_name = xformat("%s %s", lane, config->path);
    for (bool waiting = true; waiting && !stop_requested();) {
        AUTO_CLAIM place = CLAIM_NONE;
        AUTO_CLAIM next = CLAIM_NONE;
        struct id episode;
        if (!claim_try(&place, config->state, "investigator", lane_name, error))
            return false;
        if (!claim_held(&place))
            break;
        if (!run_all(ledger, config, error))
            return false;
        /* One more look after letting go, for work whose own worker found the lane taken. */
        claim_release(&place);
        if (!claim_next(ledger, config, &next, &episode, error))
            return false;
        waiting = claim_held(&next);
    }
    return true;
}
