#include "door/door.h"

#include "base/text.h"
#include "base/url.h"
#include "door/api.h"
#include "door/auth.h"
#include "door/callback.h"
#include "door/link.h"
#include "door/local.h"
#include "door/page.h"
#include "door/slack.h"
#include "job/callback.h"
#include "job/runs.h"
#include "json/emit.h"

#define HOOK_PATH "/hook/"
#define BEAT_PATH "/beat/"
#define NO_SUCH_PATH "no such path; post to " HOOK_PATH "SOURCE"

enum { PRESS_BODY_LIMIT = 1024 * 1024 }; /* A callback may quote the whole of its card. */

/* The cause names files and settings, so it goes to the log alone. */
static void refuse_for_now(struct http_reply *reply, const char *reason, const char *cause) {
    http_reply_error(reply, 503, "%s; the door's log says why", reason);
    buffer_clear(&reply->note);
    buffer_add_text(&reply->note, cause);
}

/* NULL, with the reply filled in, unless the path names a source that can let requests in. */
static const struct source *find_source(struct door *door, struct http_exchange *exchange) {
    const char *encoded = exchange->request.path + strlen(HOOK_PATH);
    AUTO_BUFFER name = {0};
    url_decode(&name, encoded, strlen(encoded) - text_ends(encoded, "/"));
    const struct source *source = strlen(buffer_text(&name)) == name.length
                                      ? settings_source(&door->settings, buffer_text(&name))
                                      : NULL;
    if (source == NULL) /* The path is not repeated, since a sender may have put a token in it. */
        http_reply_error(&exchange->reply, 404, "the configuration has no [source] of that name");
    else if (source->fault != NULL)
        refuse_for_now(&exchange->reply, "this source is not set up", source->fault);
    else
        return source;
    return NULL;
}

static enum http_admission admit_hook(struct door *door, struct http_exchange *exchange) {
    const struct source *source = find_source(door, exchange);
    if (source == NULL || !auth_check_head(source, &exchange->request, &exchange->reply))
        return HTTP_REFUSED;
    return source->secrets.count > 0 && !source->scheme->signs_body ? HTTP_TRUSTED : HTTP_STRANGER;
}

static void hold_for_storing(struct door *door, struct http_exchange *exchange,
                             struct receipt receipt) {
    door->receipts[door->count] = receipt;
    door->replies[door->count++] = &exchange->reply;
    buffer_release(&exchange->request.body);
}

/* Checks everything afresh, since the settings may have changed while the body was arriving. */
static void answer_hook(struct door *door, struct http_exchange *exchange) {
    const struct source *source = find_source(door, exchange);
    if (source == NULL || !auth_check(source, &exchange->request, &exchange->reply) ||
        slack_answer_challenge(source, &exchange->request, &exchange->reply))
        return;
    hold_for_storing(door, exchange, receipt_make(source, &exchange->request));
}

/* A beat brings the proof of the heartbeat's own source, or else of any that has a secret. */
static void answer_beat(struct door *door, struct http_exchange *exchange) {
    const struct config *config = door->settings.config;
    const struct config_section *heartbeat =
        config_find(config, "heartbeat", exchange->request.path + strlen(BEAT_PATH));
    const char *only = config_text(heartbeat, "source", NULL);
    if (heartbeat == NULL) {
        http_reply_error(&exchange->reply, 404,
                         "the configuration has no [heartbeat] of that name");
        return;
    }
    const char *fault = NULL;
    config_foreach (section, config, "source") {
        if (only != NULL ? !text_is(only, section->name)
                         : config_text(section, "secret", NULL) == NULL)
            continue;
        const struct source *source = settings_source(&door->settings, section->name);
        if (source->fault != NULL) {
            fault = source->fault;
        } else if (auth_check(source, &exchange->request, &exchange->reply)) {
            hold_for_storing(door, exchange, receipt_of_beat(source, heartbeat->name));
            return;
        }
    }
    if (fault != NULL) {
        refuse_for_now(&exchange->reply, "a source is not set up", fault);
        return;
    }
    http_reply_error(&exchange->reply, 401, "a beat needs the credentials of a [source]");
    http_reply_header(&exchange->reply, "WWW-Authenticate", "Basic realm=\"hookline\"");
}

/* The caller frees it. NULL, with the reply filled in, for a client that is not on the job socket.
 */
static char *find_job_source(const struct door *door, struct http_exchange *exchange) {
    char *name = local_source(door->settings.config, exchange->client);
    if (name == NULL)
        http_reply_error(&exchange->reply, 403,
                         "jobs report only on the socket that [recv] socket names");
    return name;
}

static void answer_job(struct door *door, struct http_exchange *exchange) {
    AUTO_FREE char *name = find_job_source(door, exchange);
    if (name != NULL)
        hold_for_storing(door, exchange,
                         receipt_make(&(struct source){.name = name}, &exchange->request));
}

/* Most callbacks hold nothing for the pipeline, and do not start it. */
static void answer_agent(struct door *door, struct http_exchange *exchange) {
    AUTO_FREE char *name = find_job_source(door, exchange);
    if (name == NULL)
        return;
    struct intake *intake = &door->intake;
    struct error error;
    bool owes_wake = intake->owes_wake;
    const bool written = intake_open(intake, &door->settings, &error) &&
                         runs_prepare(intake->ledger, &error) &&
                         runs_take(intake->ledger, name, &exchange->request.body, &exchange->reply,
                                   &owes_wake, &error);
    if (!intake_finish(intake, written, &error))
        refuse_for_now(&exchange->reply, "the callback could not be stored", error.message);
    intake->owes_wake = owes_wake;
}

/* A person has no use for JSON, and a browser none for Retry-After. */
static void refuse_page_for_now(struct http_reply *reply, const char *cause) {
    page_refuse(reply, 503, "the ledger cannot be used just now; try again in a moment");
    buffer_add_text(&reply->note, cause);
}

static void answer_press(struct door *door, struct http_exchange *exchange) {
    const char *rest = exchange->request.path + strlen(PRESS_PATH);
    AUTO_FREE char *name = xstrndup(rest, strlen(rest) - text_ends(rest, "/"));
    const struct platform *platform = platform_find(name);
    struct error error;
    if (exchange->request.body.length > PRESS_BODY_LIMIT) {
        http_reply_error(&exchange->reply, 413, "a press is over the limit of 1 MiB");
    } else if (platform == NULL) {
        if (!link_answer(&door->intake, &door->settings, name, exchange, &error))
            refuse_page_for_now(&exchange->reply, error.message);
    } else if (!text_is(exchange->request.method, "POST")) {
        http_reply_error(&exchange->reply, 405, PRESS_PATH "%s takes only POST", platform->name);
        http_reply_header(&exchange->reply, "Allow", "POST");
    } else if (!callback_answer(&door->intake, &door->settings, platform, exchange, &error)) {
        refuse_for_now(&exchange->reply, "the press could not be taken", error.message);
    }
}

/* Fills in the refusal unless the request has the token. */
static bool is_caller(struct door *door, struct http_exchange *exchange) {
    const struct source *api = settings_api(&door->settings);
    if (api == NULL)
        return http_refuse(&exchange->reply, 404, NO_SUCH_PATH);
    if (api->fault == NULL)
        return auth_check(api, &exchange->request, &exchange->reply);
    refuse_for_now(&exchange->reply, "the API is not set up", api->fault);
    return false;
}

static enum http_admission admit_api(struct door *door, struct http_exchange *exchange) {
    return is_caller(door, exchange) ? HTTP_TRUSTED : HTTP_REFUSED;
}

static void answer_api(struct door *door, struct http_exchange *exchange) {
    struct error error;
    if (is_caller(door, exchange) && !api_answer(&door->intake, &door->settings, exchange, &error))
        refuse_for_now(&exchange->reply, "the ledger cannot be used", error.message);
}

static void answer_health(struct door *door, struct http_exchange *exchange) {
    if (!door->health_checked)
        door->is_healthy = intake_check(&door->intake, &door->settings, &door->ailment);
    door->health_checked = true;
    /* We go on with the last good reading, but no pipeline can start. */
    if (door->settings.fault.status != 0)
        refuse_for_now(&exchange->reply, "the configuration is broken",
                       door->settings.fault.message);
    else if (door->is_healthy)
        buffer_add_text(http_reply_begin(&exchange->reply, 200, HTTP_TEXT), "ok\n");
    else
        refuse_for_now(&exchange->reply, "the ledger cannot be written", door->ailment.message);
}

static const struct route {
    const char *path; /* One that ends in "/" takes everything under it. */
    const char *methods;
    enum http_admission (*admit)(struct door *door, struct http_exchange *exchange);
    void (*answer)(struct door *door, struct http_exchange *exchange);
} routes[] = {
    {HOOK_PATH, "POST, PUT", admit_hook, answer_hook},
    {BEAT_PATH, "POST, PUT", NULL, answer_beat},
    {PRESS_PATH, "GET, HEAD, POST", NULL, answer_press},
    {API_START_PATH, "POST", admit_api, answer_api},
    {API_SESSIONS_PATH, "GET, POST", admit_api, answer_api},
    {"/job", "POST, PUT", NULL, answer_job},
    {CALLBACK_PATH, "POST", NULL, answer_agent},
    {"/healthz", "GET, HEAD", NULL, answer_health},
};

static const struct route *find_route(const char *path) {
    for (size_t i = 0; i < COUNT(routes); i++) {
        if (text_ends(routes[i].path, "/") ? text_starts(path, routes[i].path)
                                           : text_is(path, routes[i].path))
            return &routes[i];
    }
    return NULL;
}

static bool check_method(const struct route *route, struct http_exchange *exchange) {
    AUTO_LIST methods = {0};
    list_split(&methods, route->methods, ",");
    if (list_has(&methods, exchange->request.method))
        return true;
    http_reply_error(&exchange->reply, 405, "%s takes only %s", route->path, route->methods);
    http_reply_header(&exchange->reply, "Allow", route->methods);
    return false;
}

static void refresh(struct door *door) {
    settings_follow(&door->settings, &door->service, door->exits_when_idle);
}

static enum http_admission admit(void *state, struct http_exchange *exchange) {
    struct door *door = state;
    const struct route *route = find_route(exchange->request.path);
    refresh(door);
    if (door->settings.config == NULL)
        refuse_for_now(&exchange->reply, "the door is not set up", door->settings.fault.message);
    else if (route == NULL || (route->admit == admit_api && settings_api(&door->settings) == NULL))
        http_reply_error(&exchange->reply, 404, NO_SUCH_PATH);
    else if (check_method(route, exchange))
        return route->admit != NULL ? route->admit(door, exchange) : HTTP_STRANGER;
    return HTTP_REFUSED;
}

static void acknowledge(struct http_reply *reply, const struct receipt *receipt) {
    struct buffer *body = http_reply_begin(reply, 200, HTTP_JSON);
    buffer_add_byte(body, '{');
    emit_text(body, "id", receipt->id.text);
    buffer_add_text(body, receipt->is_resend ? ",\"resend\":true}\n" : "}\n");
}

static void store_receipts(struct door *door) {
    struct error error;
    const bool stored =
        intake_store(&door->intake, &door->settings, door->receipts, door->count, &error);
    for (size_t i = 0; i < door->count; i++) {
        if (stored)
            acknowledge(door->replies[i], &door->receipts[i]);
        else
            refuse_for_now(door->replies[i], "the request could not be stored", error.message);
        buffer_release(&door->receipts[i].line);
    }
    door->count = 0;
}

static void answer(void *state, struct http_exchange *const *batch, size_t count) {
    struct door *door = state;
    door->health_checked = false;
    for (size_t i = 0; i < count; i++)
        find_route(batch[i]->request.path)->answer(door, batch[i]);
    if (door->count > 0)
        store_receipts(door);
}

static void wake(void *state) {
    struct door *door = state;
    intake_wake(&door->intake, &door->settings);
}

void door_open(struct door *door, const char *config_path, bool exits_when_idle) {
    static const char *const bodiless[] = {BEAT_PATH, API_SESSIONS_PATH, NULL};
    door->settings.path = config_path;
    door->exits_when_idle = exits_when_idle;
    door->service = (struct http_service){.state = door,
                                          .bodiless_paths = bodiless,
                                          .admit = admit,
                                          .answer = answer,
                                          .after_replies = wake};
    refresh(door);
}

void door_release(struct door *door) {
    intake_release(&door->intake);
    settings_release(&door->settings);
}
