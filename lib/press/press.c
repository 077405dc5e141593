#include "press/press.h"

#include "base/text.h"
#include "ledger/sql.h"
#include "ledger/store.h"

#include <errno.h>

static struct id refusal_id(const char *press) {
    return id_derive(press, "refusal");
}

bool press_refuse(struct ledger *ledger, const json_t *press, const char *reason, json_t **reject,
                  struct error *error) {
    *reject = record_following("reject", refusal_id(field_text(press, "id")).text, press);
    field_set_text(*reject, "program", program_invocation_short_name);
    field_set_text(*reject, "cause", field_text(press, "id"));
    field_set_text(*reject, "reason", reason);
    field_set_text(
        *reject, "action",
        field_text(press, field_is(press, "action", PRESS_REFUSED) ? "wanted" : "action"));
    field_copy(*reject, press, "channel");
    field_copy(*reject, press, "actor");
    field_copy(*reject, press, "actor_name");
    return store_tree(ledger, *reject, error);
}

bool press_was_refused(struct ledger *ledger, const char *id, bool *refused, struct error *error) {
    int64_t position = 0;
    const bool looked = store_position(ledger, refusal_id(id).text, &position, error);
    *refused = position > 0;
    return looked;
}

static bool was_taken(struct ledger *ledger, const char *id, bool *taken, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT 1 FROM presses_taken WHERE press = ?", "t", id);
    *taken = rows_next(&rows);
    return rows_end(&rows, error);
}

bool press_outcome(struct ledger *ledger, const char *id, bool *taken, json_t **reject,
                   struct error *error) {
    return was_taken(ledger, id, taken, error) &&
           (!*taken || store_load(ledger, "reject", refusal_id(id).text, reject, error));
}

bool press_take(struct ledger *ledger, const struct record *line, const char *actions,
                press_effect *effect, void *state, struct loop *loop, struct error *error) {
    json_auto_t *press = NULL;
    json_auto_t *reject = NULL;
    bool taken;
    if (!store_load(ledger, "press", line->id.text, &press, error))
        return false;
    if (press == NULL || !text_among(field_text(press, "action"), actions))
        return true;
    /* Looks in turn, so that of two pipelines only one finds it fresh. */
    if (!ledger_begin(ledger, error) ||
        !press_outcome(ledger, line->id.text, &taken, &reject, error))
        return false;
    if (!taken && !effect(state, press, loop, error)) {
        const struct error cause = *error;
        if (cause.status != EX_NOPERM ||
            !press_refuse(ledger, press, cause.message, &reject, error))
            return false;
    }
    if (reject != NULL)
        loop_print(loop, reject);
    return taken || sql_write(ledger, error, "INSERT OR IGNORE INTO presses_taken VALUES (?)", "t",
                              line->id.text);
}
