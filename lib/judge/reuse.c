#include "judge/reuse.h"

#include "judge/floor.h"
#include "ledger/sql.h"
#include "json/field.h"

#define DEFAULT_WINDOW HOUR
#define KEPT_BEYOND_WINDOW DAY /* For an event that paid, and comes again after a crash. */

static const char *const migrations[] = {
    "CREATE TABLE paid_verdicts (key TEXT PRIMARY KEY, made_at INTEGER NOT NULL,"
    "  event TEXT NOT NULL, verdict TEXT NOT NULL);"
    "CREATE INDEX paid_verdicts_by_time ON paid_verdicts (made_at);",
};

bool reuse_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"reuse", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

struct reuse reuse_settings(struct ledger *ledger, const struct config *config) {
    const struct config_section *judge = config_find(config, "judge", "");
    AUTO_BUFFER guidance = {0};
    config_foreach_value (entry, judge, "guidance") {
        buffer_printf(&guidance, "%s\n", entry->value);
    }
    const char *model =
        config_text(config_find(config, "model", config_text(judge, "model", "")), "name", "");
    const int64_t window = config_duration(judge, "reuse", DEFAULT_WINDOW);
    return (struct reuse){.ledger = ledger,
                          .window = window,
                          .by_rule = window > 0 && config_flag(judge, "rule-reuse", true),
                          .asked_of = digest_hex(digest_of_pair(model, buffer_text(&guidance)))};
}

static struct id key_of(const struct reuse *reuse, const json_t *event, const char *scope,
                        const char *name) {
    const char *source = field_text(event, "source");
    AUTO_FREE char *prefix = xformat("%s %s %s %zu:%s", reuse->asked_of.text, scope,
                                     field_text(event, "level"), strlen(source), source);
    return id_from(digest_hex(digest_of_pair(prefix, name)).text);
}

static bool shares_by_rule(const struct reuse *reuse, const json_t *event) {
    return reuse->by_rule && *field_text(event, "rule") != '\0' && !event_stands_alone(event);
}

struct id reuse_sharing_key(const struct reuse *reuse, const json_t *event, const char *condition) {
    return shares_by_rule(reuse, event) ? key_of(reuse, event, "rule", field_text(event, "rule"))
                                        : key_of(reuse, event, "condition", condition);
}

bool reuse_keep(const struct reuse *reuse, const json_t *event, const char *condition,
                const json_t *verdict, struct error *error) {
    const struct id keys[] = {key_of(reuse, event, "condition", condition),
                              reuse_sharing_key(reuse, event, condition)};
    AUTO_FREE char *text = tree_text(verdict);
    bool kept = sql_write(reuse->ledger, error, "DELETE FROM paid_verdicts WHERE made_at < ?", "i",
                          clock_now() - reuse->window - KEPT_BEYOND_WINDOW);
    for (size_t i = 0; kept && i < COUNT(keys); i++)
        kept = sql_write(reuse->ledger, error, "REPLACE INTO paid_verdicts VALUES (?, ?, ?, ?)",
                         "titt", keys[i].text, clock_now(), field_text(event, "id"), text);
    return kept;
}

static bool find_by(const struct reuse *reuse, const json_t *event, struct id key,
                    const char *route, json_t **verdict, struct error *error) {
    AUTO_ROWS rows =
        sql_query(reuse->ledger, "SELECT made_at, event, verdict FROM paid_verdicts WHERE key = ?",
                  "t", key.text);
    if (!rows_next(&rows))
        return rows_end(&rows, error);
    const int64_t age = clock_now() - rows_integer(&rows, 0);
    const bool own = field_is(event, "id", rows_text(&rows, 1));
    if (own || (age >= 0 && age < reuse->window))
        *verdict = tree_parse(rows_text(&rows, 2));
    if (*verdict != NULL && !own) {
        field_set_text(*verdict, "route", route);
        field_set_text(*verdict, "from", rows_text(&rows, 1));
        field_set_integer(*verdict, "cost_usd", 0);
    }
    return rows_end(&rows, error);
}

bool reuse_find(const struct reuse *reuse, const json_t *event, const char *condition,
                json_t **verdict, struct error *error) {
    *verdict = NULL;
    if (!find_by(reuse, event, key_of(reuse, event, "condition", condition), "reuse", verdict,
                 error))
        return false;
    if (*verdict != NULL || !shares_by_rule(reuse, event))
        return true;
    if (!find_by(reuse, event, reuse_sharing_key(reuse, event, condition), "rule-reuse", verdict,
                 error))
        return false;
    /* The old summary names another host. */
    if (field_is(*verdict, "route", "rule-reuse"))
        field_set_text(*verdict, "summary", field_text(event, "title"));
    return true;
}

bool reuse_forget(struct ledger *ledger, const char *event, struct error *error) {
    return sql_write(ledger, error, "DELETE FROM paid_verdicts WHERE event = ?", "t", event);
}
