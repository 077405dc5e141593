#include "door/session.h"

#include "base/utf8.h"
#include "ledger/sql.h"
#include "ledger/store.h"

/* Names the source of a session's event, and the actor of its presses. */
#define API_NAME "api"

enum { TITLE_LIMIT = 200 };

static const char *const migrations[] = {
    "CREATE TABLE sessions (key TEXT NOT NULL UNIQUE, episode TEXT NOT NULL,"
    "  first_run TEXT NOT NULL, last_run TEXT NOT NULL, requests INTEGER NOT NULL,"
    "  woken_at INTEGER NOT NULL);",
};

bool sessions_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"sessions", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool session_load(struct ledger *ledger, const char *key, struct session *session,
                  struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT episode, first_run, last_run, requests, woken_at FROM sessions WHERE key = ?", "t",
        key);
    *session = (struct session){.key = key};
    if (!rows_next(&rows))
        return rows_end(&rows, error);
    *session = (struct session){.key = key,
                                .episode = id_from(rows_text(&rows, 0)),
                                .first_run = id_from(rows_text(&rows, 1)),
                                .last_run = id_from(rows_text(&rows, 2)),
                                .requests = rows_integer(&rows, 3),
                                .woken_at = rows_integer(&rows, 4)};
    int64_t reported;
    if (!rows_end(&rows, error) ||
        !store_position(ledger, session->last_run.text, &reported, error))
        return false;
    session->state = reported > 0 ? SESSION_SETTLED : SESSION_BUSY;
    return true;
}

static json_t *new_press(const struct session *session, const char *action) {
    json_t *press = record_new("press", id_fresh().text);
    field_set_text(press, "action", action);
    field_set_text(press, "episode", session->episode.text);
    field_set_text(press, "actor", API_NAME);
    field_set_text(press, "session", session->key);
    return press;
}

bool session_ask(struct ledger *ledger, struct session *session, const char *message,
                 struct error *error) {
    json_auto_t *press = new_press(session, "follow-up");
    field_set_text(press, "text", message);
    session->last_run = id_derive(field_text(press, "id"), "report");
    if (session->requests++ == 0)
        session->first_run = session->last_run;
    return store_tree(ledger, press, error) &&
           sql_write(ledger, error, "REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)", "ttttii",
                     session->key, session->episode.text, session->first_run.text,
                     session->last_run.text, session->requests, clock_now());
}

/* The event is what the questions are about. It is not fed, and so makes no card of its own. */
bool session_open(struct ledger *ledger, struct session *session, const char *message,
                  int64_t deadline, struct error *error) {
    const struct id id = id_fresh();
    const char *title = message + strspn(message, " \t\r\n");
    session->episode = id_derive(id.text, "episode");
    json_auto_t *event = record_new("event", id.text);
    json_object_update_new(
        event,
        json_pack("{s:s, s:s, s:s, s:o, s:o, s:{}, s:s, s:b, s:o, s:s, s:s}", "source", API_NAME,
                  "status", "firing", "level", "info", "title",
                  tree_bytes(title, utf8_fit(title, strcspn(title, "\r\n"), TITLE_LIMIT)), "body",
                  tree_string(message), "labels", "fingerprint", id.text, "task", true, "session",
                  tree_string(session->key), "episode", session->episode.text, "held", "asked"));
    if (deadline > 0)
        field_set_integer(event, "deadline_ms", deadline);
    return store_tree(ledger, event, error) && session_ask(ledger, session, message, error);
}

/* It names the run, so that being fed twice it cannot stop a later one. */
bool session_stop(struct ledger *ledger, const struct session *session, struct error *error) {
    json_auto_t *press = new_press(session, "stop");
    field_set_text(press, "run", session->last_run.text);
    return store_tree(ledger, press, error);
}

bool session_note_wake(struct ledger *ledger, const struct session *session, struct error *error) {
    return sql_write(ledger, error, "UPDATE sessions SET woken_at = ? WHERE key = ?", "it",
                     clock_now(), session->key);
}
