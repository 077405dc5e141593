/* Pruning's dealings with the subjects' tables, and with the file. */
#include "ledger/prune.h"

#include "ledger/handle.h"
#include "ledger/query.h"
#include "ledger/sql.h"
#include "json/field.h"

static bool has_tables(struct ledger *ledger, const char *tables, bool *has, struct error *error) {
    AUTO_LIST names = {0};
    list_split(&names, tables, " ");
    *has = true;
    for (size_t i = 0; *has && i < names.count; i++) {
        if (!query_has_table(ledger, names.items[i], has, error))
            return false;
    }
    return true;
}

typedef bool rule_action(struct ledger *ledger, const struct retention *rule,
                         const struct prune_order *order, void *result, struct error *error);

static bool each_rule(struct ledger *ledger, const struct prune_order *order, rule_action *act,
                      void *result, struct error *error) {
    for (const struct retention *const *subject = order->subjects; *subject != NULL; subject++) {
        for (const struct retention *rule = *subject; rule->tables != NULL; rule++) {
            bool applies;
            if (!has_tables(ledger, rule->tables, &applies, error) ||
                (applies && !act(ledger, rule, order, result, error)))
                return false;
        }
    }
    return true;
}

static bool gather(struct ledger *ledger, const struct retention *rule,
                   const struct prune_order *order, void *holds, struct error *error) {
    if (rule->holds == NULL)
        return true;
    json_auto_t *reason = json_string(rule->reason);
    const char *types = strstr(rule->holds, "?2") ? "ii" : strstr(rule->holds, "?1") ? "i" : "";
    AUTO_ROWS rows = sql_query(ledger, rule->holds, types, order->before, order->fixes_before);
    while (rows_next(&rows)) {
        const char *name = rows_text(&rows, 0);
        if (*name != '\0' && json_object_get(holds, name) == NULL)
            json_object_set_nocheck(holds, name, reason);
    }
    return rows_end(&rows, error);
}

bool prune_gather_holds(struct ledger *ledger, const struct prune_order *order, json_t *holds,
                        struct error *error) {
    return each_rule(ledger, order, gather, holds, error);
}

/* The search is out of turn, so each deletion tests its condition again. */
static bool trim_some(struct ledger *ledger, const struct retention *rule, int64_t before,
                      const char *after, struct list *keys, int64_t *count, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, rule->find, "it", before, after);
    while (rows_next(&rows))
        list_add(keys, rows_text(&rows, 0));
    bool trimmed = rows_end(&rows, error);
    for (size_t i = 0; trimmed && i < keys->count; i++) {
        trimmed = sql_write(ledger, error, rule->trim, "it", before, keys->items[i]);
        *count += sql_changes(ledger);
    }
    return trimmed && ledger_commit(ledger, error);
}

static bool trim(struct ledger *ledger, const struct retention *rule,
                 const struct prune_order *order, void *count, struct error *error) {
    AUTO_FREE char *after = xstrdup("0"); /* Before every row's number, and every id. */
    for (bool more = rule->find != NULL; more;) {
        AUTO_LIST keys = {0};
        if (!trim_some(ledger, rule, order->before, after, &keys, count, error))
            return false;
        more = keys.count > 0;
        free_pointer(&after);
        after = more ? xstrdup(keys.items[keys.count - 1]) : NULL;
    }
    return true;
}

bool prune_trim_tables(struct ledger *ledger, const struct prune_order *order, int64_t *rows,
                       struct error *error) {
    return each_rule(ledger, order, trim, rows, error);
}

static bool read_size(struct ledger *ledger, int64_t *size, struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", "");
    *size = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

static bool shrink(struct ledger *ledger, int64_t *freed, struct error *error) {
    int64_t before, after;
    if (!ledger_begin(ledger, error) || !read_size(ledger, &before, error))
        return false;
    if (sqlite3_exec(ledger->database, "PRAGMA incremental_vacuum(128)", NULL, NULL, NULL) !=
        SQLITE_OK)
        return ledger_failure(ledger, error);
    if (!read_size(ledger, &after, error))
        return false;
    *freed = before - after;
    return ledger_commit(ledger, error);
}

/* The file itself is cut when the log is copied into it. */
bool prune_return_space(struct ledger *ledger, int64_t *freed, struct error *error) {
    for (int64_t step = 1; step > 0; *freed += step) {
        if (!shrink(ledger, &step, error))
            return false;
    }
    ledger_checkpoint(ledger);
    return true;
}
