#include "ledger/handle.h"

#include "base/file.h"
#include "base/stint.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHECKPOINT_PAGES = 4000 };

static bool refuse_reader(const struct ledger *ledger, struct error *error) {
    return fail(error, EX_NOPERM,
                "%s/" STATE_LEDGER ": it is read-only, and even a question must write to it and "
                "its folder; run this as its owner, or on a copy",
                ledger->folder);
}

bool ledger_failure(const struct ledger *ledger, struct error *error) {
    static const int statuses[] = {[SQLITE_BUSY] = EX_TEMPFAIL, [SQLITE_LOCKED] = EX_TEMPFAIL,
                                   [SQLITE_FULL] = EX_TEMPFAIL, [SQLITE_PROTOCOL] = EX_TEMPFAIL,
                                   [SQLITE_PERM] = EX_NOPERM,   [SQLITE_CANTOPEN] = EX_CANTCREAT};
    const size_t code = (size_t)sqlite3_errcode(ledger->database) & 0xFF;
    if (code == SQLITE_READONLY)
        return refuse_reader(ledger, error);
    return fail(error, code < COUNT(statuses) && statuses[code] != 0 ? statuses[code] : EX_IOERR,
                "%s/" STATE_LEDGER ": %s", ledger->folder, sqlite3_errmsg(ledger->database));
}

/* Replaces SQLite's own checkpoints, which would copy the whole log while we hold the turn. */
static int note_log_size(void *context, sqlite3 *database, const char *name, int pages) {
    (void)database;
    (void)name;
    ((struct ledger *)context)->log_pages = pages;
    return SQLITE_OK;
}

static bool find_or_create(const char *folder, const char *path, enum ledger_mode mode,
                           struct error *error) {
    if (access(path, F_OK) == 0)
        return true;
    if (errno != ENOENT)
        return fail(error, errno == EACCES ? EX_NOPERM : EX_CANTCREAT, "%s: %s", path,
                    strerror(errno));
    if (mode == LEDGER_EXISTING)
        return fail(error, EX_NOINPUT, "there is no ledger in %s", folder);
    if (!folder_make(folder, 0700, error))
        return false;
    /* Created here for its mode, which SQLite then gives to the files that it keeps beside it. */
    AUTO_CLOSE int file = state_open(folder, STATE_LEDGER, O_RDWR, error);
    return file >= 0;
}

/* SQLite would refuse a link anywhere in the path, so the folder's own are resolved first. */
static int open_database(const char *folder, const char *path, sqlite3 **database) {
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (state_may_follow(path))
        return sqlite3_open_v2(path, database, flags, NULL);
    AUTO_FREE char *real_folder = path_absolute(folder);
    AUTO_FREE char *real_path = path_from(real_folder, STATE_LEDGER);
    return sqlite3_open_v2(real_path, database, flags | SQLITE_OPEN_NOFOLLOW, NULL);
}

bool ledger_open(struct ledger **result, const char *folder, enum ledger_mode mode,
                 int64_t patience, struct error *error) {
    AUTO_FREE char *path = path_from(folder, STATE_LEDGER);
    if (!find_or_create(folder, path, mode, error))
        return false;
    struct ledger *ledger = xalloc(1, sizeof *ledger);
    *ledger =
        (struct ledger){.folder = xstrdup(folder), .patience = patience, .locks = -1, .bell = -1};
    *result = ledger;

    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* Spares a mutex at each allocation. */
    const bool opened =
        open_database(folder, path, &ledger->database) == SQLITE_OK &&
        sqlite3_busy_timeout(ledger->database, (int)patience) == SQLITE_OK &&
        sqlite3_exec(ledger->database,
                     "PRAGMA synchronous = NORMAL; PRAGMA trusted_schema = OFF;"
                     "PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 33554432",
                     NULL, NULL, NULL) == SQLITE_OK;
    if (opened)
        sqlite3_wal_hook(ledger->database, note_log_size, ledger);
    if (sqlite3_extended_errcode(ledger->database) == SQLITE_CANTOPEN_SYMLINK)
        state_refuse_link(path, error);
    else if (opened ? ledger_prepare(ledger, error) : ledger_failure(ledger, error))
        return true;
    ledger_close(result);
    return false;
}

void ledger_close(struct ledger **pointer) {
    struct ledger *ledger = *pointer;
    if (ledger == NULL)
        return;
    ledger_rollback(ledger);
    for (size_t i = 0; i < ledger->prepared_count; i++)
        sqlite3_finalize(ledger->prepared[i].statement);
    sqlite3_close(ledger->database);
    close_descriptor(&ledger->locks);
    close_descriptor(&ledger->bell);
    free(ledger->prepared);
    free(ledger->folder);
    free(ledger);
    *pointer = NULL;
}

const char *ledger_folder(const struct ledger *ledger) {
    return ledger->folder;
}

int ledger_locks(struct ledger *ledger, struct error *error) {
    if (ledger->locks >= 0)
        return ledger->locks;
    ledger->locks = state_open(ledger->folder, STATE_LOCKS, O_RDWR, error);
    if (ledger->locks < 0 && sqlite3_db_readonly(ledger->database, "main") == 1)
        refuse_reader(ledger, error);
    return ledger->locks;
}

static void end_turn(struct ledger *ledger) {
    ledger->writing = ledger->head_known = ledger->has_news = false;
    turn_give(ledger->locks);
}

bool ledger_begin(struct ledger *ledger, struct error *error) {
    if (ledger->writing)
        return true;
    if (ledger_locks(ledger, error) < 0)
        return false;
    if (!turn_take(ledger->locks, ledger->patience))
        return fail(error, EX_TEMPFAIL, "%s/" STATE_LEDGER ": locked by another writer for %s",
                    ledger->folder, duration_format(ledger->patience).text);
    ledger->writing = true;
    stint_begin();
    if (sql_write(ledger, error, "BEGIN IMMEDIATE", ""))
        return true;
    end_turn(ledger);
    return false;
}

void ledger_rollback(struct ledger *ledger) {
    if (!ledger->writing)
        return;
    sqlite3_exec(ledger->database, "ROLLBACK", NULL, NULL, NULL);
    end_turn(ledger);
}

/* A feed that misses the bell still looks every second, so a failure here costs only time. */
static void ring_bell(struct ledger *ledger) {
    struct error ignored;
    if (ledger->bell < 0)
        ledger->bell = state_open(ledger->folder, STATE_BELL, O_WRONLY, &ignored);
    if (ledger->bell >= 0 && pwrite(ledger->bell, "\n", 1, 0) < 0)
        close_descriptor(&ledger->bell);
}

/*
 * The log starts again from its beginning only if it has all been copied, which never happens while
 * others keep writing. So the bulk is copied out of turn, and the little that came since, in turn.
 */
void ledger_checkpoint(struct ledger *ledger) {
    const int mode = SQLITE_CHECKPOINT_PASSIVE;
    if (sqlite3_wal_checkpoint_v2(ledger->database, NULL, mode, NULL, NULL) == SQLITE_OK &&
        turn_take(ledger->locks, SECOND)) {
        sqlite3_wal_checkpoint_v2(ledger->database, NULL, mode, NULL, NULL);
        turn_give(ledger->locks);
    }
}

bool ledger_commit(struct ledger *ledger, struct error *error) {
    if (!ledger->writing)
        return true;
    ledger->log_pages = 0;
    if (!sql_write(ledger, error, "COMMIT", "")) {
        ledger_rollback(ledger);
        return false;
    }
    const bool has_news = ledger->has_news;
    end_turn(ledger);
    if (has_news)
        ring_bell(ledger);
    if (ledger->log_pages >= CHECKPOINT_PAGES)
        ledger_checkpoint(ledger);
    return true;
}

/*
 * A commit is either still in the log, or was copied to the database by a checkpoint, which syncs.
 */
bool ledger_sync(struct ledger *ledger, struct error *error) {
    sqlite3_file *log = NULL;
    sqlite3_file_control(ledger->database, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    if (log == NULL || log->pMethods == NULL)
        return fail(error, EX_IOERR, "%s/" STATE_LEDGER ": it is not in WAL mode", ledger->folder);
    return log->pMethods->xSync(log, SQLITE_SYNC_NORMAL | SQLITE_SYNC_DATAONLY) == SQLITE_OK ||
           fail(error, EX_IOERR, "%s/" STATE_LEDGER ": cannot sync: %s", ledger->folder,
                strerror(errno));
}
