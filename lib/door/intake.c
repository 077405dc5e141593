#include "door/intake.h"

#include "base/file.h"
#include "ledger/sql.h"
#include "ledger/state.h"
#include "ledger/store.h"
#include "ledger/wake.h"

#define DEFAULT_PATIENCE (5 * SECOND)
#define DELIVERY_MEMORY (7 * DAY) /* The most persistent senders give up after about three. */

static const char *const migrations[] = {
    "CREATE TABLE door_deliveries (digest BLOB PRIMARY KEY, receipt TEXT NOT NULL,"
    "  at INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX door_deliveries_by_age ON door_deliveries (at);"
    "CREATE TABLE door_health (checks INTEGER NOT NULL); INSERT INTO door_health VALUES (0);",
};

static const struct schema schema = {"door", migrations, COUNT(migrations)};

void intake_release(struct intake *intake) {
    ledger_close(&intake->ledger);
}

/* A ledger that was removed or replaced would still take our writes, and nobody would read them. */
static bool is_open_at(const struct intake *intake, const char *path) {
    struct stat file;
    return intake->ledger != NULL && stat(path, &file) == 0 && file.st_dev == intake->file.st_dev &&
           file.st_ino == intake->file.st_ino;
}

bool intake_open(struct intake *intake, const struct settings *settings, struct error *error) {
    const char *folder = settings->config->state;
    AUTO_FREE char *path = path_from(folder, STATE_LEDGER);
    const int64_t patience = settings_duration(settings, "patience", DEFAULT_PATIENCE);
    if (is_open_at(intake, path) && patience == intake->patience)
        return true;
    ledger_close(&intake->ledger);
    *intake = (struct intake){.patience = patience, .owes_wake = intake->owes_wake};
    if (!ledger_open(&intake->ledger, folder, LEDGER_CREATE, patience, error) ||
        !ledger_require(intake->ledger, &schema, error))
        return false;
    stat(path, &intake->file);
    return true;
}

/* Looks in turn, so that two doors given the same delivery at once store it once. */
static bool find_resend(struct ledger *ledger, struct receipt *receipt, struct error *error) {
    if (!ledger_begin(ledger, error))
        return false;
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT receipt FROM door_deliveries WHERE digest = ? AND at >= ?", "bi",
                  receipt->delivery.bytes, sizeof receipt->delivery, clock_now() - DELIVERY_MEMORY);
    receipt->is_resend = rows_next(&rows);
    if (receipt->is_resend)
        receipt->id = id_from(rows_text(&rows, 0));
    return rows_end(&rows, error);
}

static bool remember_delivery(struct ledger *ledger, const struct receipt *receipt,
                              struct error *error) {
    return sql_write(ledger, error, "REPLACE INTO door_deliveries VALUES (?, ?, ?)", "bti",
                     receipt->delivery.bytes, sizeof receipt->delivery, receipt->id.text,
                     clock_now());
}

/* More than a batch can add, so the table shrinks; not all at once, so the turn stays short. */
static bool forget_old_deliveries(struct ledger *ledger, struct error *error) {
    return sql_write(ledger, error,
                     "DELETE FROM door_deliveries WHERE digest IN"
                     " (SELECT digest FROM door_deliveries WHERE at < ? LIMIT 256)",
                     "i", clock_now() - DELIVERY_MEMORY);
}

static bool store_once(struct ledger *ledger, struct receipt *receipt, struct error *error) {
    if (receipt->has_delivery && !find_resend(ledger, receipt, error))
        return false;
    return receipt->is_resend ||
           (store_line(ledger, receipt->line.data, receipt->line.length, error) &&
            (!receipt->has_delivery || remember_delivery(ledger, receipt, error)));
}

static bool store_all(struct ledger *ledger, struct receipt *receipts, size_t count,
                      struct error *error) {
    bool has_deliveries = false;
    for (size_t i = 0; i < count; i++) {
        if (!store_once(ledger, &receipts[i], error))
            return false;
        has_deliveries |= receipts[i].has_delivery;
    }
    return !has_deliveries || forget_old_deliveries(ledger, error);
}

/* Ends the transaction either way. A resend syncs too: its first door may have died before that. */
static bool finish(struct intake *intake, bool written, struct error *error) {
    const bool safe =
        written && ledger_commit(intake->ledger, error) && ledger_sync(intake->ledger, error);
    if (!safe && intake->ledger != NULL)
        ledger_rollback(intake->ledger);
    intake->healthy_until = safe ? clock_elapsed() + SECOND : 0;
    return safe;
}

bool intake_finish(struct intake *intake, bool written, struct error *error) {
    intake->owes_wake = intake->owes_wake || written;
    return finish(intake, written, error);
}

bool intake_store(struct intake *intake, const struct settings *settings, struct receipt *receipts,
                  size_t count, struct error *error) {
    const bool written =
        intake_open(intake, settings, error) && store_all(intake->ledger, receipts, count, error);
    return intake_finish(intake, written, error);
}

bool intake_check(struct intake *intake, const struct settings *settings, struct error *error) {
    if (clock_elapsed() < intake->healthy_until)
        return true;
    const bool written =
        intake_open(intake, settings, error) &&
        sql_write(intake->ledger, error, "UPDATE door_health SET checks = checks + 1", "");
    return finish(intake, written, error);
}

void intake_wake(struct intake *intake, const struct settings *settings) {
    struct error error;
    if (intake->owes_wake && intake->ledger != NULL &&
        !wake_pipeline(intake->ledger, settings->config, &error))
        complain("%s; what arrived is stored, and waits for the next hook-run", error.message);
    intake->owes_wake = false;
}
