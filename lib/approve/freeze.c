/* The table holds the freeze in force, whole, so that pruning old records cannot lift it. */
#include "approve/freeze.h"

#include "base/user.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#include <unistd.h>

json_t *freeze_new(bool frozen, const char *reason) {
    AUTO_FREE char *name = user_name(getuid());
    json_t *freeze = record_new("freeze", id_fresh().text);
    json_object_set_new(freeze, "frozen", json_boolean(frozen));
    field_set_text(freeze, "actor", name);
    field_set_text(freeze, "reason", reason);
    return freeze;
}

bool freeze_keep(struct ledger *ledger, const json_t *freeze, struct error *error) {
    AUTO_FREE char *text = tree_text(freeze);
    return store_tree(ledger, freeze, error) &&
           sql_write(ledger, error, "DELETE FROM freezes", "") &&
           (!json_is_true(json_object_get(freeze, "frozen")) ||
            sql_write(ledger, error, "INSERT INTO freezes VALUES (?)", "t", text));
}

bool freeze_check(struct ledger *ledger, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT record FROM freezes", "");
    const bool frozen = rows_next(&rows);
    json_auto_t *freeze = frozen ? tree_parse(rows_text(&rows, 0)) : NULL;
    const char *reason = field_text(freeze, "reason");
    return rows_end(&rows, error) &&
           (!frozen || fail(error, EX_NOPERM, "%s froze all fixes at %s%s%.300s%s",
                            field_text(freeze, "actor"), field_text(freeze, "at"),
                            *reason != '\0' ? " (" : "", reason, *reason != '\0' ? ")" : ""));
}
