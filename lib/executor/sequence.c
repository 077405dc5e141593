/*
 * Each step once, and in order, whatever the node says. An earlier step is proved by our own row
 * for it; or, if it was never ours to run, by a voucher that its host signed.
 *
 *   no row             it has not begun here
 *   ended_at is 0      it began, and is running or was cut short
 *   ended_at is set    it ended, and succeeded or not
 */
#include "executor/order.h"

#include "approve/allow.h"
#include "approve/fixes.h"
#include "approve/step.h"
#include "base/sshsig.h"
#include "executor/settings.h"
#include "ledger/sql.h"
#include "record/proposal.h"
#include "json/field.h"

/* Longer than any node needs between two steps, and too short to save one up for later. */
#define LONGEST_PAUSE (2 * MINUTE)

static const char *const migrations[] = {
    "CREATE TABLE executed_steps (proposal TEXT NOT NULL, place INTEGER NOT NULL,"
    "  digest TEXT NOT NULL, nonce TEXT NOT NULL, ended_at INTEGER NOT NULL,"
    "  succeeded INTEGER NOT NULL, PRIMARY KEY (proposal, place)) WITHOUT ROWID;",
};

struct row {
    bool begun;
    bool succeeded;
    int64_t ended_at;
};

bool sequence_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"executor", migrations, COUNT(migrations)};
    return fixes_prepare(ledger, error) && ledger_require(ledger, &schema, error);
}

static bool load_row(const struct order *order, size_t place, struct row *row,
                     struct error *error) {
    AUTO_ROWS rows =
        sql_query(order->ledger,
                  "SELECT succeeded, ended_at FROM executed_steps WHERE proposal = ? AND place = ?",
                  "ti", field_text(order->proposal, "id"), (int64_t)place);
    *row = (struct row){.begun = rows_next(&rows)};
    row->succeeded = row->begun && rows_integer(&rows, 0) != 0;
    row->ended_at = row->begun ? rows_integer(&rows, 1) : 0;
    return rows_end(&rows, error);
}

static bool check_unspent(const struct order *order, struct error *error) {
    AUTO_ROWS rows =
        sql_query(order->ledger,
                  "SELECT count(*), total(place >= ?), total(digest <> ? OR nonce <> ?)"
                  " FROM executed_steps WHERE proposal = ?",
                  "ittt", (int64_t)order->place, field_text(order->proposal, "digest"),
                  order_nonce(order), field_text(order->proposal, "id"));
    const bool begun = rows_next(&rows) && rows_integer(&rows, 0) > 0;
    const bool repeats = begun && rows_integer(&rows, 1) > 0;
    const bool differs = begun && rows_integer(&rows, 2) > 0;
    if (!rows_end(&rows, error))
        return false;
    if (repeats)
        return fail(error, EX_NOPERM, "step %zu has had its turn here, and runs only once",
                    order->place + 1);
    if (differs)
        return fail(error, EX_NOPERM, "this proposal was begun here under another approval");
    for (size_t i = 0; !begun && i < json_array_size(order->approvals); i++) {
        const json_t *approval = json_array_get(order->approvals, i);
        if (!nonce_check_unused(order->ledger, field_text(approval, "nonce"), error))
            return false;
    }
    return true;
}

static bool check_voucher(const struct order *order, size_t place, struct error *error) {
    const char *host = field_text(proposal_step(order->proposal, place), "host");
    const struct config_section *peer = config_find(order->config, "peer", host);
    if (peer == NULL)
        return fail(error, EX_NOPERM,
                    "step %zu comes first and is not this executor's to run, and no [peer %s] "
                    "gives the key that could vouch for it",
                    place + 1, host);
    if (!order->for_real)
        return true;
    const char *voucher = json_string_value(json_array_get(order->vouchers, place));
    AUTO_FREE char *statement = step_voucher_statement(order->proposal, order_nonce(order), place);
    config_foreach_value (key, peer, "key") {
        if (voucher != NULL &&
            sshsig_verify_key(key->value, VOUCHER_NAMESPACE, statement, voucher, error))
            return true;
    }
    return fail(error, EX_NOPERM,
                "step %zu comes first, and no key of [peer %s] vouches that it succeeded",
                place + 1, host);
}

static bool check_earlier(const struct order *order, size_t place, struct error *error) {
    const json_t *step = proposal_step(order->proposal, place);
    AUTO_LIST names = {0};
    struct row row;
    executor_names(order->config, &names);
    if (!load_row(order, place, &row, error))
        return false;
    const bool ours = row.begun || (list_has(&names, field_text(step, "host")) &&
                                    allow_find(order->config, step) != NULL);
    if (!ours)
        return check_voucher(order, place, error);
    return row.succeeded || !order->for_real ||
           fail(error, EX_NOPERM, "step %zu comes first, and has not succeeded here", place + 1);
}

bool sequence_check(const struct order *order, struct error *error) {
    bool sound = check_unspent(order, error);
    for (size_t place = 0; sound && place < order->place; place++)
        sound = check_earlier(order, place, error);
    return sound;
}

bool sequence_is_unbroken(const struct order *order, bool *unbroken, struct error *error) {
    struct row before = {0};
    if (order->place > 0 && !load_row(order, order->place - 1, &before, error))
        return false;
    *unbroken = before.succeeded && clock_now() - before.ended_at <= LONGEST_PAUSE;
    return true;
}

bool sequence_begin(const struct order *order, struct error *error) {
    for (size_t i = 0; i < json_array_size(order->approvals); i++) {
        if (!nonce_spend(order->ledger, field_text(json_array_get(order->approvals, i), "nonce"),
                         error))
            return false;
    }
    return sql_write(order->ledger, error, "INSERT INTO executed_steps VALUES (?, ?, ?, ?, 0, 0)",
                     "titt", field_text(order->proposal, "id"), (int64_t)order->place,
                     field_text(order->proposal, "digest"), order_nonce(order));
}

bool sequence_end(const struct order *order, bool succeeded, struct error *error) {
    return sql_write(
        order->ledger, error,
        "UPDATE executed_steps SET ended_at = ?, succeeded = ? WHERE proposal = ? AND place = ?",
        "iiti", clock_now(), (int64_t)succeeded, field_text(order->proposal, "id"),
        (int64_t)order->place);
}
