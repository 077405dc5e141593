#include "model/health.h"

#include "base/text.h"
#include "ledger/sql.h"

/* Servers are upgraded, so the best format is tried again now and then. */
#define MANNER_LIFE DAY

static const char *const migrations[] = {
    "CREATE TABLE model_health (model TEXT PRIMARY KEY, failures INTEGER NOT NULL,"
    "  resting_until INTEGER NOT NULL, cause TEXT NOT NULL, format INTEGER NOT NULL,"
    "  completion_tokens INTEGER NOT NULL, adapted_at INTEGER NOT NULL);",
};

bool health_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"model health", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

/* A key counts by its length alone, so that not even a hash of it is stored. */
static struct digest_text model_key(const struct model *model) {
    AUTO_BUFFER settings = {0};
    for (size_t i = 0; i < model->section->count; i++) {
        const struct config_entry *entry = &model->section->entries[i];
        if (text_is(entry->key, "key") && !entry->in_file)
            buffer_printf(&settings, "%s %zu\n", entry->key, strlen(entry->value));
        else
            buffer_printf(&settings, "%s=%s\n", entry->key, entry->value);
    }
    buffer_add_text(&settings, model->section->config->path);
    buffer_add_text(&settings, model->converses ? "\nconverses" : "");
    return digest_hex(digest_of_pair(model->section->name, settings.data));
}

bool health_peek(struct ledger *ledger, const struct model *model, struct health *health,
                 struct error *error) {
    *health = (struct health){.manner = model_first_manner(model)};
    const struct digest_text key = model_key(model);
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT failures, resting_until, cause, format, completion_tokens, adapted_at"
                  " FROM model_health WHERE model = ?",
                  "t", key.text);
    if (!rows_next(&rows))
        return rows_end(&rows, error);
    health->failures = rows_integer(&rows, 0);
    /* A rest longer than any that we set means that the clock was put back. */
    health->resting_until =
        rows_integer(&rows, 1) <= clock_now() + HOUR ? rows_integer(&rows, 1) : 0;
    error_set(&health->cause, EX_UNAVAILABLE, "%s", rows_text(&rows, 2));
    if (clock_now() - rows_integer(&rows, 5) < MANNER_LIFE) {
        health->manner = (struct manner){.format = (enum answer_format)rows_integer(&rows, 3),
                                         .completion_tokens = rows_integer(&rows, 4) != 0};
        health->adapted_at = rows_integer(&rows, 5);
    }
    return rows_end(&rows, error);
}

bool health_load(struct ledger *ledger, const struct model *model, struct health *health,
                 struct error *error) {
    return ledger_begin(ledger, error) && health_peek(ledger, model, health, error);
}

bool health_save(struct ledger *ledger, const struct model *model, const struct health *health,
                 struct error *error) {
    const struct digest_text key = model_key(model);
    return sql_write(ledger, error, "REPLACE INTO model_health VALUES (?, ?, ?, ?, ?, ?, ?)",
                     "tiitiii", key.text, health->failures, health->resting_until,
                     health->cause.message, (int64_t)health->manner.format,
                     (int64_t)health->manner.completion_tokens, health->adapted_at);
}
