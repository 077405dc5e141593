#include "door/api.h"

#include "base/text.h"
#include "base/url.h"
#include "door/session.h"
#include "secret/redact.h"
#include "json/emit.h"
#include "json/field.h"

/* A caller that polls must not wait on cron to learn that its run's pipeline was killed. */
#define WAKE_INTERVAL (5 * SECOND)

enum { BODY_LIMIT = 1024 * 1024, MESSAGE_LIMIT = 64 * 1024, KEY_LIMIT = 1024 };

/* One request. Whatever is left uncommitted when its verb returns is rolled back. */
struct call {
    struct intake *intake;
    struct http_reply *reply;
    struct buffer key;
    char *message;
    int64_t deadline;
    struct session session;
};

static void call_release(struct call *call) {
    buffer_release(&call->key);
    free_pointer(&call->message);
}

static void name_run(struct call *call, const struct id *run) {
    struct buffer *body = http_reply_begin(call->reply, 200, HTTP_JSON);
    buffer_add_byte(body, '{');
    emit_text(body, "runId", run->text);
    emit_text(body, "sessionKey", call->session.key);
    buffer_add_text(body, "}\n");
}

/* A repeat syncs and wakes too: the door that stored the first may have died before it did. */
static bool start(struct call *call, struct error *error) {
    if (call->session.state == SESSION_UNKNOWN &&
        !session_open(call->intake->ledger, &call->session, call->message, call->deadline, error))
        return false;
    name_run(call, &call->session.first_run);
    return intake_finish(call->intake, true, error);
}

static bool go_on(struct call *call, struct error *error) {
    if (call->session.state == SESSION_BUSY) {
        http_reply_error(call->reply, 409, "the session is busy; wait for its final, or stop it");
        return true;
    }
    const bool asked = session_ask(call->intake->ledger, &call->session, call->message, error);
    name_run(call, &call->session.last_run);
    return intake_finish(call->intake, asked, error);
}

static bool stop(struct call *call, struct error *error) {
    if (call->session.state == SESSION_SETTLED) {
        http_reply_error(call->reply, 409, "the session is idle, so there is nothing to stop");
        return true;
    }
    name_run(call, &call->session.last_run);
    return intake_finish(call->intake, session_stop(call->intake->ledger, &call->session, error),
                         error);
}

static bool tell_final(struct call *call, struct error *error) {
    struct ledger *ledger = call->intake->ledger;
    if (call->session.state == SESSION_BUSY) {
        buffer_add_text(http_reply_begin(call->reply, 202, HTTP_JSON), "{\"isFinal\":false}\n");
        const int64_t since = clock_now() - call->session.woken_at;
        return (since >= 0 && since < WAKE_INTERVAL) ||
               intake_finish(call->intake, session_note_wake(ledger, &call->session, error), error);
    }
    AUTO_BUFFER text = {0};
    if (!session_add_answer(ledger, &call->session, &text, error))
        return false;
    struct buffer *body = http_reply_begin(call->reply, 200, HTTP_JSON);
    buffer_add_text(body, "{\"isFinal\":true");
    emit_text(body, "text", buffer_text(&text));
    emit_integer(body, "messageCount", 2 * call->session.requests); /* Each has had its answer. */
    buffer_add_text(body, "}\n");
    return true;
}

static const struct verb {
    const char *ending; /* Of the path, after the key. */
    const char *method;
    bool takes_message;
    bool (*answer)(struct call *call, struct error *error);
} starting = {"", "POST", true, start}, verbs[] = {
                                            {"/final", "GET", false, tell_final},
                                            {"/continue", "POST", true, go_on},
                                            {"/stop", "POST", false, stop},
};

/* The verb is read from the end, since a caller may leave the slashes of its key unescaped. */
static const struct verb *read_path(struct call *call, const char *path) {
    if (text_is(path, API_START_PATH))
        return &starting;
    const char *key = path + strlen(API_SESSIONS_PATH);
    for (size_t i = 0; i < COUNT(verbs); i++) {
        if (!text_ends(key, verbs[i].ending))
            continue;
        url_decode(&call->key, key, strlen(key) - strlen(verbs[i].ending));
        return strlen(buffer_text(&call->key)) == call->key.length ? &verbs[i] : NULL;
    }
    return NULL;
}

static bool is_given(const json_t *value) {
    return value != NULL && !json_is_null(value);
}

static bool read_terms(struct call *call, const json_t *body) {
    const json_t *timeout = json_object_get(body, "timeoutSeconds");
    const json_t *named = json_object_get(body, "sessionKey");
    const char *key = field_text(body, "sessionKey");
    const double time = json_number_value(timeout) * SECOND;
    if (is_given(timeout) && (!json_is_number(timeout) || time < 0))
        return http_refuse(call->reply, 400, "timeoutSeconds must be a number, and not negative");
    if (is_given(named) && (!json_is_string(named) || strlen(key) > KEY_LIMIT))
        return http_refuse(call->reply, 400, "sessionKey must be a string of at most 1 KiB");
    call->deadline = time >= DAY ? DAY : (int64_t)time + (time > 0 && time < 1);
    if (*key != '\0')
        buffer_add_text(&call->key, key);
    else
        buffer_printf(&call->key, "hook:%s", id_fresh().text);
    return true;
}

static bool read_body(struct call *call, const struct config *config, const struct buffer *text,
                      bool starts) {
    if (text->length > BODY_LIMIT)
        return http_refuse(call->reply, 413, "the body is over the limit of 1 MiB");
    const size_t mark = text_starts(buffer_text(text), "\xEF\xBB\xBF") ? 3 : 0;
    json_auto_t *body = tree_parse(buffer_text(text) + mark);
    const char *message = field_text(body, "message");
    if (!json_is_object(body))
        return http_refuse(call->reply, 400, "the body must be a JSON object");
    if (text_is_blank(message))
        return http_refuse(call->reply, 400, "message must be a string with something in it");
    if (strlen(message) > MESSAGE_LIMIT)
        return http_refuse(call->reply, 413, "message is over the limit of 64 KiB");
    AUTO(redactor_release) struct redactor redactor = {0};
    redactor_learn(&redactor, config, NULL);
    call->message = redact(&redactor, message, MESSAGE_LIMIT);
    return !starts || read_terms(call, body);
}

/* A verb that writes looks in turn, so that two doors given the same key at once start one run. */
static bool answer(struct call *call, const struct verb *verb, struct error *error) {
    struct ledger *ledger = call->intake->ledger;
    if (!sessions_prepare(ledger, error) ||
        (text_is(verb->method, "POST") && !ledger_begin(ledger, error)) ||
        !session_load(ledger, buffer_text(&call->key), &call->session, error))
        return false;
    if (call->session.state != SESSION_UNKNOWN || verb == &starting)
        return verb->answer(call, error);
    http_reply_error(call->reply, 404, "no session has that key");
    return true;
}

bool api_answer(struct intake *intake, const struct settings *settings,
                struct http_exchange *exchange, struct error *error) {
    AUTO(call_release) struct call call = {.intake = intake, .reply = &exchange->reply};
    const struct verb *verb = read_path(&call, exchange->request.path);
    if (verb == NULL) {
        http_reply_error(call.reply, 404, "no such path; a session has final, continue and stop");
        return true;
    }
    if (!text_is(exchange->request.method, verb->method)) {
        http_reply_error(call.reply, 405, "%s takes only %s", verb->ending, verb->method);
        http_reply_header(call.reply, "Allow", verb->method);
        return true;
    }
    if (verb->takes_message &&
        !read_body(&call, settings->config, &exchange->request.body, verb == &starting))
        return true;
    if (!intake_open(intake, settings, error))
        return false;
    const bool answered = answer(&call, verb, error);
    ledger_rollback(intake->ledger);
    return answered;
}
