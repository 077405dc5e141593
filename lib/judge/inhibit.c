#include "judge/inhibit.h"

#include "config/matcher.h"
#include "judge/judged.h"
#include "ledger/sql.h"
#include "json/field.h"

#include <stdlib.h>

static const char *const migrations[] = {
    "CREATE TABLE inhibit_rules (rule TEXT PRIMARY KEY) WITHOUT ROWID;"
    "CREATE TABLE inhibitors (key TEXT, episode TEXT, PRIMARY KEY (key, episode)) WITHOUT ROWID;"
    "CREATE INDEX inhibitors_by_episode ON inhibitors (episode);",
};

struct inhibition {
    struct digest_text signature;
    struct matchers source;
    struct matchers target;
    struct list equal;
};

static void read_rule(struct inhibition *rule, const struct config_section *section) {
    AUTO_FREE char *text =
        xformat("%s\n%s", config_text(section, "source", ""), config_text(section, "target", ""));
    rule->signature = digest_hex(digest_of_pair(text, config_text(section, "equal", "")));
    matchers_add_key(&rule->source, section, "source");
    matchers_add_key(&rule->target, section, "target");
    config_list(section, "equal", &rule->equal);
}

static bool offer_open(void *inhibitions, struct episode *episode, const json_t *firing,
                       struct error *error) {
    return inhibitions_offer(inhibitions, firing, episode->id.text, error);
}

bool inhibitions_start(struct inhibitions *inhibitions, struct ledger *ledger,
                       const struct config *config, struct error *error) {
    static const struct schema schema = {"inhibitions", migrations, COUNT(migrations)};
    *inhibitions = (struct inhibitions){.ledger = ledger,
                                        .rules = xalloc(config->count, sizeof(struct inhibition))};
    if (!ledger_require(ledger, &schema, error))
        return false;
    bool any_new = false;
    config_foreach (section, config, "inhibit") {
        struct inhibition *rule = &inhibitions->rules[inhibitions->count++];
        read_rule(rule, section);
        if (!sql_write(ledger, error, "INSERT OR IGNORE INTO inhibit_rules VALUES (?)", "t",
                       rule->signature.text))
            return false;
        any_new = any_new || sql_changes(ledger) > 0;
    }
    return (!any_new || judged_each_open(ledger, offer_open, inhibitions, error)) &&
           ledger_commit(ledger, error);
}

void inhibitions_release(struct inhibitions *inhibitions) {
    for (size_t i = 0; i < inhibitions->count; i++) {
        matchers_release(&inhibitions->rules[i].source);
        matchers_release(&inhibitions->rules[i].target);
        list_release(&inhibitions->rules[i].equal);
    }
    free(inhibitions->rules);
}

/* An experiment at a prompt has keys of its own, so that it cannot hold a real page. */
static void add_key(struct list *keys, const struct inhibition *rule, const json_t *event,
                    bool is_both) {
    AUTO_BUFFER values = {0};
    buffer_printf(&values, "%d %d", is_both, field_is(event, "source", "stdin"));
    for (size_t i = 0; i < rule->equal.count; i++) {
        const char *value = matcher_subject(event, rule->equal.items[i]);
        buffer_printf(&values, " %zu:%s", strlen(value), value);
    }
    list_add(keys, digest_hex(digest_of_pair(rule->signature.text, values.data)).text);
}

/*
 * As in Alertmanager, two alerts that each match both sides do not hold one another, or themselves.
 */
void inhibitions_keys(const struct inhibitions *inhibitions, const json_t *event,
                      struct list *offered, struct list *feared) {
    for (size_t i = 0; i < inhibitions->count; i++) {
        const struct inhibition *rule = &inhibitions->rules[i];
        const bool source = matchers_hold(&rule->source, event),
                   target = matchers_hold(&rule->target, event);
        if (source)
            add_key(offered, rule, event, target);
        if (target)
            add_key(feared, rule, event, false);
        if (target && !source)
            add_key(feared, rule, event, true);
    }
}

bool inhibitions_offer(const struct inhibitions *inhibitions, const json_t *event,
                       const char *episode, struct error *error) {
    AUTO_LIST offered = {0};
    AUTO_LIST feared = {0};
    inhibitions_keys(inhibitions, event, &offered, &feared);
    bool stored = true;
    for (size_t i = 0; stored && i < offered.count; i++)
        stored =
            sql_write(inhibitions->ledger, error, "INSERT OR IGNORE INTO inhibitors VALUES (?, ?)",
                      "tt", offered.items[i], episode);
    return stored;
}

bool inhibitions_withdraw(const struct inhibitions *inhibitions, const char *episode,
                          struct error *error) {
    return sql_write(inhibitions->ledger, error, "DELETE FROM inhibitors WHERE episode = ?", "t",
                     episode) &&
           (sql_changes(inhibitions->ledger) == 0 ||
            episodes_release(inhibitions->ledger, episode, error));
}

bool inhibitions_find(const struct inhibitions *inhibitions, const json_t *event, const char *own,
                      struct id *holder, struct error *error) {
    AUTO_LIST offered = {0};
    AUTO_LIST feared = {0};
    inhibitions_keys(inhibitions, event, &offered, &feared);
    *holder = id_from(NULL);
    for (size_t i = 0; i < feared.count && holder->text[0] == '\0'; i++) {
        /*
         * Never itself, nor one that it holds, or two rules could hide both sides; and never one
         * that a model kept quiet, or its answer could hold a critical.
         */
        AUTO_ROWS rows = sql_query(inhibitions->ledger,
                                   "SELECT episode FROM inhibitors JOIN episodes ON id = episode"
                                   " WHERE key = ?1 AND episode <> ?2 AND held_by <> ?2"
                                   " AND NOT (quieted AND announced_at = 0)",
                                   "tt", feared.items[i], own);
        if (rows_next(&rows))
            *holder = id_from(rows_text(&rows, 0));
        if (!rows_end(&rows, error))
            return false;
    }
    return true;
}
