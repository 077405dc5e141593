/* The ledger's own tables, and the versions of everyone's. */
#include "ledger/handle.h"

#include "base/text.h"
#include "ledger/lock.h"
#include "ledger/sql.h"
#include "ledger/state.h"

#include <poll.h>

/* The ledger's own version is SQLite's user_version; each other subject's is a row of subjects. */
static const char *const migrations[] = {
    "PRAGMA application_id = 0x686F6F6B;" /* "hook" */
    "CREATE TABLE subjects (name TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;"
    /* What the chain covers. episode, cause and fed are copied from the line, to be searched. */
    "CREATE TABLE records (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    "  kind TEXT NOT NULL, at TEXT NOT NULL, episode TEXT, cause TEXT, fed INTEGER NOT NULL,"
    "  digest BLOB NOT NULL, link BLOB NOT NULL);"
    "CREATE INDEX records_by_episode ON records (episode) WHERE episode IS NOT NULL;"
    "CREATE INDEX records_by_cause ON records (cause) WHERE cause IS NOT NULL;"
    /* Apart from the chain, so that old lines can go and leave it whole. */
    "CREATE TABLE contents (position INTEGER PRIMARY KEY, line TEXT NOT NULL);"
    "CREATE TABLE cursors (name TEXT PRIMARY KEY, position INTEGER NOT NULL,"
    "  link BLOB NOT NULL, config TEXT NOT NULL) WITHOUT ROWID;",
    /* From the first position of each range that was pruned to that of its prune record. */
    "CREATE TABLE prunings (first INTEGER PRIMARY KEY, record INTEGER NOT NULL);",
    /* The planner is told that a kind narrows little, so that it prefers any other index. */
    "CREATE INDEX records_by_kind ON records (kind); ANALYZE sqlite_master;"
    "INSERT INTO sqlite_stat1 VALUES ('records', 'records_by_kind', '1000000 50000');"
    "ANALYZE sqlite_master;",
};

static const struct schema own_schema = {"ledger", migrations, COUNT(migrations)};

static bool run_script(struct ledger *ledger, const char *script, struct error *error) {
    return sqlite3_exec(ledger->database, script, NULL, NULL, NULL) == SQLITE_OK ||
           ledger_failure(ledger, error);
}

static bool read_version(struct ledger *ledger, const struct schema *schema, size_t *version,
                         struct error *error) {
    AUTO_ROWS rows = schema == &own_schema
                         ? sql_query(ledger, "PRAGMA user_version", "")
                         : sql_query(ledger, "SELECT version FROM subjects WHERE name = ?", "t",
                                     schema->subject);
    *version = rows_next(&rows) ? (size_t)rows_integer(&rows, 0) : 0;
    if (*version > schema->count)
        return fail(error, EX_CONFIG,
                    "%s/" STATE_LEDGER " is from a newer hookline: its %s tables are at version "
                    "%zu, and this one knows %zu",
                    ledger->folder, schema->subject, *version, schema->count);
    return rows_end(&rows, error);
}

static bool write_version(struct ledger *ledger, const struct schema *schema, struct error *error) {
    if (schema != &own_schema)
        return sql_write(ledger, error, "REPLACE INTO subjects VALUES (?, ?)", "ti",
                         schema->subject, (int64_t)schema->count);
    AUTO_FREE char *script = xformat("PRAGMA user_version = %zu", schema->count);
    return run_script(ledger, script, error);
}

bool ledger_require(struct ledger *ledger, const struct schema *schema, struct error *error) {
    size_t version;
    if (!read_version(ledger, schema, &version, error))
        return false;
    if (version == schema->count)
        return true;
    /* Read again in turn, since a whole pipeline starts at once. */
    bool migrated = ledger_begin(ledger, error) && read_version(ledger, schema, &version, error);
    for (; migrated && version < schema->count; version++)
        migrated = run_script(ledger, schema->migrations[version], error);
    if (migrated && write_version(ledger, schema, error))
        return ledger_commit(ledger, error);
    ledger_rollback(ledger);
    return false;
}

static bool is_in_wal_mode(struct ledger *ledger) {
    AUTO_ROWS rows = sql_query(ledger, "PRAGMA journal_mode", "");
    return rows_next(&rows) && text_is(rows_text(&rows, 0), "wal");
}

/* For a new file, or one restored from a dump. SQLite does not wait for this lock, so we do. */
static bool enter_wal_mode(struct ledger *ledger, struct error *error) {
    const int64_t deadline = clock_elapsed() + ledger->patience;
    /*
     * Freed pages can be given back to the disk only if this is asked for before the first table.
     */
    while (
        !run_script(ledger, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL", error)) {
        if (sqlite3_errcode(ledger->database) != SQLITE_BUSY || clock_elapsed() >= deadline)
            return false;
        poll(NULL, 0, 2);
    }
    return is_in_wal_mode(ledger) ||
           fail(error, EX_IOERR, "%s: this file system cannot hold a ledger (no WAL mode)",
                ledger->folder);
}

bool ledger_prepare(struct ledger *ledger, struct error *error) {
    if (!is_in_wal_mode(ledger)) {
        if (ledger_locks(ledger, error) < 0)
            return false;
        if (!turn_take(ledger->locks, ledger->patience))
            return fail(error, EX_TEMPFAIL, "%s/" STATE_LEDGER ": locked", ledger->folder);
        const bool entered = enter_wal_mode(ledger, error);
        turn_give(ledger->locks);
        if (!entered)
            return false;
    }
    return ledger_require(ledger, &own_schema, error);
}
