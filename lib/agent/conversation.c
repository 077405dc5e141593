#include "agent/conversation.h"

#include "ledger/sql.h"
#include "json/field.h"

/* Place 0 holds the opening. */
static const char *const migrations[] = {
    "CREATE TABLE conversations (thread TEXT NOT NULL, place INTEGER NOT NULL,"
    "  message TEXT NOT NULL, PRIMARY KEY (thread, place));",
};

void conversation_release(struct conversation *conversation) {
    json_decref(conversation->opening);
    json_decref(conversation->messages);
    *conversation = (struct conversation){.thread = conversation->thread};
}

bool conversation_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"conversations", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool conversation_load(struct ledger *ledger, struct conversation *conversation,
                       const struct model *model, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT message FROM conversations WHERE thread = ? ORDER BY place", "t",
                  conversation->thread);
    json_auto_t *opening = rows_next(&rows) ? tree_parse(rows_text(&rows, 0)) : NULL;
    if (field_is(opening, "api", model->api->name) && field_is(opening, "model", model->name)) {
        conversation->opening = json_incref(opening);
        conversation->messages = json_array();
        while (rows_next(&rows))
            json_array_append_new(conversation->messages, tree_parse(rows_text(&rows, 0)));
        conversation->saved = json_array_size(conversation->messages);
    }
    return rows_end(&rows, error);
}

static bool forget(struct ledger *ledger, const char *thread, struct error *error) {
    return sql_write(ledger, error, "DELETE FROM conversations WHERE thread = ?", "t", thread);
}

static bool keep(struct ledger *ledger, const char *thread, size_t place, const json_t *message,
                 struct error *error) {
    AUTO_FREE char *text = tree_text(message);
    return sql_write(ledger, error, "INSERT INTO conversations VALUES (?, ?, ?)", "tit", thread,
                     (int64_t)place, text);
}

bool conversation_begin(struct ledger *ledger, struct conversation *conversation, json_t *opening,
                        struct error *error) {
    conversation_release(conversation);
    conversation->opening = opening;
    conversation->messages = json_array();
    return conversation->thread == NULL || (forget(ledger, conversation->thread, error) &&
                                            keep(ledger, conversation->thread, 0, opening, error));
}

/* A message cannot be redacted and then replayed, since the service may have signed it. */
void conversation_hear(struct conversation *conversation, struct redactor *redactor,
                       json_t *messages) {
    json_auto_t *clean = redact_tree(redactor, messages);
    conversation->private = conversation->private || !json_equal(clean, messages);
    json_array_extend(conversation->messages, messages);
}

bool conversation_save(struct ledger *ledger, struct conversation *conversation,
                       struct error *error) {
    if (conversation->thread == NULL)
        return true;
    if (conversation->private)
        return forget(ledger, conversation->thread, error);
    for (size_t *saved = &conversation->saved; *saved < json_array_size(conversation->messages);
         ++*saved) {
        if (!keep(ledger, conversation->thread, *saved + 1,
                  json_array_get(conversation->messages, *saved), error))
            return false;
    }
    return true;
}
