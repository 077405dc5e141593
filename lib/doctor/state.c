/* Checks of the state folder: that work moves through the ledger, and has room to. */
#include "doctor/exam.h"

#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "ledger/cursor.h"
#include "ledger/lock.h"
#include "ledger/node.h"
#include "ledger/sql.h"
#include "ledger/state.h"
#include "ledger/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LONGEST_WAIT (5 * MINUTE) /* Several of cron's sweeps. */
#define LONGEST_RUN (2 * HOUR)
#define LONGEST_UNSEALED (2 * DAY)
#define MEBIBYTE (INT64_C(1024) * 1024)

enum {
    LEAST_MEBIBYTES = 64,
    AMPLE_MEBIBYTES = 10 * 1024,
    LEAST_INODES = 100,
    MOST_COUNTED = 10000
};

static struct time_text age_of(int64_t time) {
    const int64_t age = clock_now() - time;
    return duration_format(age - age % (age < MINUTE ? SECOND : MINUTE));
}

/* The caller frees it. */
static char *nearest_existing(const char *path) {
    AUTO_FREE char *parent = path_folder(path);
    return access(path, F_OK) == 0 || text_is(parent, path) ? xstrdup(path)
                                                            : nearest_existing(parent);
}

static bool may_use(struct exam *exam, const char *path, int how) {
    if (access(path, how) == 0 || errno == ENOENT)
        return true;
    const char *cause = strerror(errno);
    AUTO_FREE char *user = user_name(geteuid());
    exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s cannot use %s: %s", user, path, cause),
                "Give the state folder, and all in it, to the user that cron and the door run as.");
    return false;
}

static bool may_use_state(struct exam *exam) {
    static const char *const written[] = {STATE_LEDGER, STATE_LEDGER "-wal", STATE_LEDGER "-shm",
                                          STATE_LOCKS,  STATE_BELL,          STATE_STARTING};
    AUTO_FREE char *folder = nearest_existing(exam->config.state);
    AUTO_FREE char *key = path_from(exam->config.state, STATE_NODE_KEY);
    bool usable = may_use(exam, folder, W_OK | X_OK) && may_use(exam, key, R_OK);
    for (size_t i = 0; usable && i < COUNT(written); i++) {
        AUTO_FREE char *path = path_from(exam->config.state, written[i]);
        usable = may_use(exam, path, R_OK | W_OK);
    }
    return usable;
}

bool check_ledger(struct exam *exam, struct error *error) {
    int64_t head;
    if (!may_use_state(exam))
        return true;
    if (!ledger_open(&exam->ledger, exam->config.state, LEDGER_EXISTING, 5 * SECOND, error)) {
        if (error->status != EX_NOINPUT)
            return false;
        exam_advise(exam_find(exam, RESULT_WARN, NULL, "%s", error->message),
                    "The first alert makes it. If there should be one, check \"state\".");
        return true;
    }
    if (exam->depth > DOCTOR_GLANCE && !ledger_begin(exam->ledger, error)) {
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error->message),
                    "End the program that holds it, such as an sqlite3 left in a transaction.");
        return true;
    }
    ledger_rollback(exam->ledger);
    if (!store_head(exam->ledger, &head, error))
        return false;
    exam_find(exam, RESULT_OK, NULL, "%lld record%s in %s", (long long)head, text_plural(head),
              exam->config.state);
    return true;
}

static bool is_being_fed(const struct exam *exam, const char *cursor) {
    AUTO_FREE char *path = path_from(exam->config.state, STATE_LOCKS);
    AUTO_CLOSE int locks = open(path, O_RDWR | O_CLOEXEC);
    return locks >= 0 && claim_is_taken(locks, FEED_CLAIM, cursor);
}

static const char *advice_for(const struct exam *exam, const char *cursor) {
    if (!text_is(cursor, RUN_CURSOR))
        return "Run what feeds that cursor: nothing that it has not passed can be pruned.";
    return is_being_fed(exam, cursor)
               ? "A pipeline is running but not getting through. Read " STATE_LOG
                 " in the state folder; see that any stage of your own passes marks on and "
                 "flushes; then end that hook-run."
               : "No pipeline is running. Run hook-run and read what it says, and see that the "
                 "lines of \"hook-ledger init\" are in the crontab.";
}

static bool check_cursor(struct exam *exam, const char *cursor, struct error *error) {
    int64_t position, since = clock_now();
    if (!cursor_read(exam->ledger, cursor, &position, error))
        return false;
    AUTO_ROWS rows = sql_query(exam->ledger,
                               "SELECT count(*), min(at) FROM (SELECT at FROM records"
                               " WHERE position > ? AND fed ORDER BY position LIMIT ?)",
                               "ii", position, (int64_t)MOST_COUNTED);
    const int64_t waiting = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    if (waiting > 0)
        time_parse(rows_text(&rows, 1), &since);
    if (!rows_end(&rows, error))
        return false;
    if (clock_now() - since <= LONGEST_WAIT)
        exam_find(exam, RESULT_OK, cursor, "%s",
                  waiting > 0 ? "only new work waits" : "nothing waits");
    else
        exam_advise(exam_find(exam, text_is(cursor, RUN_CURSOR) ? RESULT_FAIL : RESULT_WARN, cursor,
                              "the cursor is stuck behind %s%lld record%s, the oldest from %s ago",
                              waiting == MOST_COUNTED ? "at least " : "", (long long)waiting,
                              text_plural(waiting), age_of(since).text),
                    "%s", advice_for(exam, cursor));
    return true;
}

/* Queued work runs only under the file that queued it, so moving that file strands the work. */
static bool check_queue(struct exam *exam, const char *table, const char *query, const char *what,
                        struct error *error) {
    if (!exam_has_table(exam, table))
        return true;
    AUTO_ROWS rows = sql_query(exam->ledger, query, "i", clock_now() - LONGEST_RUN);
    while (rows_next(&rows))
        exam_advise(exam_find(exam, RESULT_WARN, table, "%lld %s%s queued, the oldest %s ago",
                              (long long)rows_integer(&rows, 1), what,
                              text_plural(rows_integer(&rows, 1)),
                              age_of(rows_integer(&rows, 2)).text),
                    "Only the configuration that queued it will do the work: run hook-run with %s.",
                    *rows_text(&rows, 0) != '\0' ? rows_text(&rows, 0) : "none");
    return rows_end(&rows, error);
}

bool check_backlog(struct exam *exam, struct error *error) {
    if (exam->ledger == NULL)
        return true;
    AUTO_LIST cursors = {0};
    AUTO_ROWS rows =
        sql_query(exam->ledger, "SELECT name FROM cursors UNION SELECT '" RUN_CURSOR "'", "");
    while (rows_next(&rows))
        list_add(&cursors, rows_text(&rows, 0));
    bool looked = rows_end(&rows, error);
    for (size_t i = 0; looked && i < cursors.count; i++)
        looked = check_cursor(exam, cursors.items[i], error);
    return looked &&
           check_queue(exam, "runs",
                       "SELECT config, count(*), min(queued_at) FROM runs WHERE open"
                       " AND queued_at < ? GROUP BY config",
                       "investigation", error) &&
           check_queue(exam, "outbox",
                       "SELECT config, count(*), min(queued_at) FROM outbox WHERE attempts = 0"
                       " AND state IN ('waiting', 'folded') AND queued_at < ? GROUP BY config",
                       "card", error);
}

/* It is the sending that counts: one that stays on this host proves nothing. */
bool check_checkpoint(struct exam *exam, struct error *error) {
    if (exam->ledger == NULL)
        return true;
    AUTO_ROWS rows = sql_query(
        exam->ledger,
        "SELECT (SELECT at FROM records WHERE position = 1), (SELECT at FROM records AS it"
        "  WHERE kind = 'checkpoint' AND EXISTS (SELECT 1 FROM records CROSS JOIN contents"
        "   USING (position) WHERE cause = it.id AND json_extract(line, '$.state') = 'sent'"
        "   AND json_extract(line, '$.channel') <> 'stderr') ORDER BY position DESC LIMIT 1)",
        "");
    int64_t since = clock_now();
    const bool found = rows_next(&rows), sent = found && *rows_text(&rows, 1) != '\0';
    if (found)
        time_parse(rows_text(&rows, sent ? 1 : 0), &since);
    if (!rows_end(&rows, error))
        return false;
    if (clock_now() - since > LONGEST_UNSEALED)
        exam_advise(
            exam_find(exam, RESULT_WARN, NULL, "none has reached a channel in %s",
                      age_of(since).text),
            "Put \"hook-patrol checkpoint\" in the crontab, or a rewritten ledger will not show.");
    else if (sent)
        exam_find(exam, RESULT_OK, NULL, "one reached a channel %s ago", age_of(since).text);
    else
        exam_find(exam, RESULT_SKIPPED, NULL, "the ledger is too new to have missed one");
    return true;
}

bool check_disk(struct exam *exam, struct error *error) {
    AUTO_FREE char *folder = nearest_existing(exam->config.state);
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return fail(error, EX_IOERR, "%s: %s", folder, strerror(errno));
    const int64_t room = (int64_t)(disk.f_bavail * disk.f_frsize / MEBIBYTE);
    const int64_t percent =
        disk.f_blocks > 0 ? (int64_t)(100 * disk.f_bavail / disk.f_blocks) : 100;
    const bool no_inodes = disk.f_files > 0 && disk.f_favail < LEAST_INODES;
    const enum result result = room < LEAST_MEBIBYTES || no_inodes      ? RESULT_FAIL
                               : percent < 10 && room < AMPLE_MEBIBYTES ? RESULT_WARN
                                                                        : RESULT_OK;
    json_t *finding =
        exam_find(exam, result, NULL, "%lld MiB free (%lld%%)%s for %s", (long long)room,
                  (long long)percent, no_inodes ? ", and next to no inodes," : "", folder);
    if (result != RESULT_OK)
        exam_advise(finding, "Free some, or run \"hook-ledger prune --keep 30d\": on a full disk "
                             "the door turns alerts away.");
    return true;
}
