/*
 * A callback's id depends only on its run and sequence, so the ledger itself says what has been
 * seen, by whichever way it came. The record, the run's state and any alert share one transaction.
 */
#include "job/runs.h"

#include "base/text.h"
#include "job/activity.h"
#include "job/alert.h"
#include "job/callback.h"
#include "ledger/query.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "secret/redact.h"

#include <inttypes.h>

enum { MESSAGE_LIMIT = 2 * 1024 * 1024 };

static const char *const migrations[] = {
    /* activity is as in activity.c; alert is the one that has fired and not recovered, or NULL. */
    "CREATE TABLE agent_runs (id TEXT PRIMARY KEY, source TEXT NOT NULL, agent TEXT NOT NULL,"
    "  folder TEXT NOT NULL, pid INTEGER NOT NULL, state TEXT NOT NULL, since INTEGER NOT NULL,"
    "  heard_at INTEGER NOT NULL, callbacks INTEGER NOT NULL, last TEXT NOT NULL,"
    "  activity TEXT NOT NULL, alert TEXT);"
    "CREATE INDEX agent_runs_dead ON agent_runs (source, agent, folder)"
    "  WHERE state = 'died' AND alert IS NOT NULL;",
};

static const struct schema schema = {"job", migrations, COUNT(migrations)};

struct arrival {
    struct ledger *ledger;
    const char *source;
    json_t *message;
    json_t *record;
    json_t *activity;
    json_t *alert;
    bool is_anothers;
    bool alerted;
};

static void arrival_release(struct arrival *arrival) {
    json_decref(arrival->message);
    json_decref(arrival->record);
    json_decref(arrival->activity);
    json_decref(arrival->alert);
}

/* Whatever a sender put where, and however it spelled it, no copy of the token is left. */
static json_t *without_token(const json_t *message) {
    const char *token = field_text(message, "token");
    AUTO_FREE char *text = tree_text(message);
    AUTO_FREE char *clean = text_replace(text, token, REDACTED);
    return tree_parse(clean);
}

static bool admit(struct arrival *arrival, const struct buffer *text, struct http_reply *reply) {
    if (text->length > MESSAGE_LIMIT)
        return http_refuse(reply, 413, "a callback may be %d bytes at most", MESSAGE_LIMIT);
    json_auto_t *message = tree_parse(buffer_text(text));
    if (!json_is_object(message))
        return http_refuse(reply, 400, "a callback is one JSON object");
    if (!ticket_proves(field_text(message, "run"), field_text(message, "token")))
        return http_refuse(reply, 403, "that is not the run's token");
    arrival->message = without_token(message);
    return (field_integer(arrival->message, "sequence") > 0 &&
            callback_is_event_name(field_text(arrival->message, "event"))) ||
           http_refuse(reply, 400, "a callback needs an event's name, and a sequence from 1");
}

static json_t *make_record(const json_t *message, const char *source) {
    static const char *const kept[] = {"run",     "sequence",    "event", "agent",
                                       "payload", "exit_status", "body"};
    const char *run = field_text(message, "run");
    AUTO_FREE char *purpose = xformat("callback %" PRId64, field_integer(message, "sequence"));
    json_t *record = record_new("callback", id_derive(run, purpose).text);
    field_set_text(record, "source", source);
    for (size_t i = 0; i < COUNT(kept); i++)
        field_copy(record, message, kept[i]);
    if (field_is(message, "event", CALLBACK_START))
        field_copy(record, message, "folder");
    return record;
}

static bool load_run(struct arrival *arrival, struct error *error) {
    AUTO_ROWS rows =
        sql_query(arrival->ledger, "SELECT source, activity, alert FROM agent_runs WHERE id = ?",
                  "t", field_text(arrival->record, "run"));
    const bool known = rows_next(&rows);
    arrival->is_anothers = known && !text_is(rows_text(&rows, 0), arrival->source);
    arrival->activity = tree_parse(known ? rows_text(&rows, 1) : "{}");
    arrival->alert = known ? tree_parse(rows_text(&rows, 2)) : NULL;
    return rows_end(&rows, error);
}

static bool save_run(const struct arrival *arrival, struct error *error) {
    const json_t *message = arrival->message;
    AUTO_FREE char *activity = tree_text(arrival->activity);
    AUTO_FREE char *alert = arrival->alert != NULL ? tree_text(arrival->alert) : NULL;
    return sql_write(
        arrival->ledger, error,
        "INSERT INTO agent_runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, 1, ?8, ?9, ?10)"
        " ON CONFLICT (id) DO UPDATE SET since = iif(state = ?6, since, ?7),"
        " state = ?6, heard_at = ?7, callbacks = callbacks + 1, last = ?8,"
        " activity = ?9, alert = ?10",
        "ttttitittt", field_text(message, "run"), arrival->source, field_text(message, "agent"),
        field_text(message, "folder"), field_integer(message, "pid"),
        activity_state(arrival->activity), clock_now(), field_text(arrival->record, "id"), activity,
        alert);
}

#define DEAD_HERE "source = ? AND agent = ? AND folder = ? AND state = 'died' AND alert IS NOT NULL"

/* A death is over when the same user starts the same agent in the same folder. */
static bool resolve_deaths(struct arrival *arrival, struct error *error) {
    const char *agent = field_text(arrival->message, "agent");
    const char *folder = field_text(arrival->message, "folder");
    json_auto_t *alerts = json_array();
    AUTO_ROWS rows = sql_query(arrival->ledger, "SELECT alert FROM agent_runs WHERE " DEAD_HERE,
                               "ttt", arrival->source, agent, folder);
    while (rows_next(&rows))
        json_array_append_new(alerts, tree_parse(rows_text(&rows, 0)));
    bool stored = rows_end(&rows, error);
    for (size_t i = 0; stored && i < json_array_size(alerts); i++)
        stored = alert_resolve(arrival->ledger, arrival->source, json_array_get(alerts, i),
                               "It was started again.", error);
    arrival->alerted |= json_array_size(alerts) > 0;
    return stored &&
           sql_write(arrival->ledger, error, "UPDATE agent_runs SET alert = NULL WHERE " DEAD_HERE,
                     "ttt", arrival->source, agent, folder);
}

static bool change_state(struct arrival *arrival, struct error *error) {
    const char *before = activity_state(arrival->activity);
    activity_apply(arrival->activity, arrival->record);
    if (text_is(before, activity_state(arrival->activity)))
        return true;
    json_auto_t *over = arrival->alert;
    const bool ended = field_is(arrival->record, "event", CALLBACK_END);
    arrival->alert = alert_for(arrival->message, arrival->activity, arrival->record);
    arrival->alerted |= over != NULL || arrival->alert != NULL;
    return (over == NULL ||
            alert_resolve(arrival->ledger, arrival->source, over,
                          ended ? "The run is over." : "It waits no more.", error)) &&
           (arrival->alert == NULL ||
            alert_fire(arrival->ledger, arrival->source, arrival->alert, error));
}

static void acknowledge(struct http_reply *reply, const char *id, bool is_resend) {
    buffer_printf(http_reply_begin(reply, 200, HTTP_JSON), "{\"id\":\"%s\"%s}\n", id,
                  is_resend ? ",\"resend\":true" : "");
}

/* A retry whose ack was lost must hear that it is stored. Anything else on its number is not. */
static bool answer_repeat(const struct arrival *arrival, struct http_reply *reply,
                          struct error *error) {
    const char *id = field_text(arrival->record, "id");
    json_auto_t *stored = NULL;
    if (!store_load(arrival->ledger, "callback", id, &stored, error))
        return false;
    if (stored != NULL)
        field_copy(stored, arrival->record, "at");
    if (json_equal(stored, arrival->record))
        acknowledge(reply, id, true);
    else
        http_reply_error(reply, 409, "that sequence has been used");
    return true;
}

bool runs_take(struct ledger *ledger, const char *source, const struct buffer *message,
               struct http_reply *reply, bool *alerted, struct error *error) {
    AUTO(arrival_release) struct arrival arrival = {.ledger = ledger, .source = source};
    if (!admit(&arrival, message, reply))
        return true;
    arrival.record = make_record(arrival.message, source);
    const char *id = field_text(arrival.record, "id");
    int64_t position;
    if (!ledger_begin(ledger, error) || !load_run(&arrival, error) ||
        !store_position(ledger, id, &position, error))
        return false;
    if (arrival.is_anothers) {
        http_reply_error(reply, 403, "that run is another user's");
        return true;
    }
    if (position > 0)
        return answer_repeat(&arrival, reply, error);
    const bool stored =
        store_tree(ledger, arrival.record, error) &&
        (!field_is(arrival.record, "event", CALLBACK_START) || resolve_deaths(&arrival, error)) &&
        change_state(&arrival, error) && save_run(&arrival, error);
    *alerted |= arrival.alerted;
    if (stored)
        acknowledge(reply, id, false);
    return stored;
}

bool runs_prepare(struct ledger *ledger, struct error *error) {
    return ledger_require(ledger, &schema, error);
}

static json_t *read_run(const struct rows *rows) {
    static const char *const texts[] = {"run", "source", "agent", "folder", "state"};
    enum { PID = COUNT(texts), CALLBACKS, SINCE, HEARD_AT, ACTIVITY };
    json_auto_t *activity = tree_parse(rows_text(rows, ACTIVITY));
    json_t *run = json_object();
    for (int i = 0; i < PID; i++)
        field_set_text(run, texts[i], rows_text(rows, i));
    field_set_integer(run, "pid", rows_integer(rows, PID));
    field_set_integer(run, "callbacks", rows_integer(rows, CALLBACKS));
    field_set_text(run, "since", time_format(rows_integer(rows, SINCE)).text);
    field_set_text(run, "heard_at", time_format(rows_integer(rows, HEARD_AT)).text);
    field_copy(run, activity, "exit_status");
    if (*field_text(activity_wait(activity), "tool") != '\0')
        field_copy(run, activity_wait(activity), "tool");
    return run;
}

bool runs_list(struct ledger *ledger, int64_t since, json_t *runs, struct error *error) {
    bool any = false;
    if (!query_has_table(ledger, "agent_runs", &any, error))
        return false;
    if (!any)
        return true;
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT id, source, agent, folder, state, pid, callbacks, since, heard_at, activity"
        " FROM agent_runs WHERE heard_at >= ? OR state NOT IN ('ended', 'died') ORDER BY rowid",
        "i", since);
    while (rows_next(&rows))
        json_array_append_new(runs, read_run(&rows));
    return rows_end(&rows, error);
}
