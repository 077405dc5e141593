#include "approve/fixes.h"

#include "judge/episode.h"
#include "ledger/sql.h"
#include "press/offer.h"
#include "json/field.h"

static const char *const migrations[] = {
    "CREATE TABLE fixes (proposal TEXT PRIMARY KEY, state INTEGER NOT NULL,"
    "  changed_at INTEGER NOT NULL, steps TEXT);"
    "CREATE INDEX fixes_by_state ON fixes (state);",
    "CREATE TABLE endorsements (proposal TEXT NOT NULL, approval TEXT NOT NULL,"
    "  PRIMARY KEY (proposal, approval)) WITHOUT ROWID;"
    "CREATE TABLE queued_presses (press TEXT NOT NULL UNIQUE, config TEXT NOT NULL);",
    ("CREATE TABLE spent_nonces (nonce TEXT PRIMARY KEY) WITHOUT ROWID;"
     "CREATE TABLE freezes (record TEXT NOT NULL);"),
};

void fix_release(struct fix *fix) {
    json_decref(fix->steps);
    *fix = (struct fix){0};
}

bool fixes_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"approve", migrations, COUNT(migrations)};
    return episodes_prepare(ledger, error) && offers_prepare(ledger, error) &&
           ledger_require(ledger, &schema, error);
}

bool fix_load(struct ledger *ledger, const char *proposal, struct fix *fix, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT state, changed_at, steps FROM fixes WHERE proposal = ?", "t", proposal);
    fix_release(fix);
    if (rows_next(&rows))
        *fix = (struct fix){.state = (enum fix_state)rows_integer(&rows, 0),
                            .changed_at = rows_integer(&rows, 1),
                            .steps = tree_parse(rows_text(&rows, 2))};
    return rows_end(&rows, error);
}

bool fix_save(struct ledger *ledger, const char *proposal, enum fix_state state,
              const json_t *steps, struct error *error) {
    AUTO_FREE char *text = steps != NULL ? tree_text(steps) : NULL;
    return sql_write(ledger, error, "REPLACE INTO fixes VALUES (?, ?, ?, ?)", "tiit", proposal,
                     (int64_t)state, clock_now(), text);
}

bool fixes_unsettled(struct ledger *ledger, struct list *proposals, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT proposal FROM fixes WHERE state IN (?, ?, ?)", "iii",
                               (int64_t)FIX_RUNNING, (int64_t)FIX_ENDED, (int64_t)FIX_PROVISIONAL);
    while (rows_next(&rows))
        list_add(proposals, rows_text(&rows, 0));
    return rows_end(&rows, error);
}

bool nonce_check_unused(struct ledger *ledger, const char *nonce, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT 1 FROM spent_nonces WHERE nonce = ?", "t", nonce);
    const bool spent = rows_next(&rows);
    return rows_end(&rows, error) &&
           (!spent || fail(error, EX_NOPERM, "this approval has been used, and counts only once"));
}

bool nonce_spend(struct ledger *ledger, const char *nonce, struct error *error) {
    return sql_write(ledger, error, "INSERT OR IGNORE INTO spent_nonces VALUES (?)", "t", nonce);
}
