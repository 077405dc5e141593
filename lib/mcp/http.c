/* Streamable HTTP: one POST a message, answered in JSON or by a stream of events. */
#include "mcp/link.h"

#include "base/clock.h"
#include "base/stop.h"
#include "client/stream.h"
#include "json/field.h"

#include <stdlib.h>

/* For what needs no answer. */
#define PATIENCE (2 * SECOND)

enum { SESSION_LIMIT = 4096 };

static void start(struct mcp_link *link, const char *method, const char *body,
                  const struct list *more, int64_t timeout, struct reply *reply) {
    AUTO_LIST headers = {0};
    list_add(&headers, "Content-Type: application/json");
    list_add(&headers, "Accept: application/json, text/event-stream");
    if (link->version != NULL)
        list_adopt(&headers, xformat("MCP-Protocol-Version: %s", link->version));
    if (link->session != NULL)
        list_adopt(&headers, xformat("MCP-Session-Id: %s", link->session));
    for (size_t i = 0; more != NULL && i < more->count; i++)
        list_add(&headers, more->items[i]);
    for (size_t i = 0; i < link->entry->headers.count; i++)
        list_add(&headers, link->entry->headers.items[i]);
    stream_start(&link->client, method,
                 &(struct request){.url = link->entry->url,
                                   .headers = &headers,
                                   .body = body,
                                   .length = strlen(body),
                                   .timeout = timeout},
                 reply);
}

static void tell(struct mcp_link *link, const char *method, const char *body) {
    AUTO_REPLY reply = {0};
    start(link, method, body, NULL, PATIENCE, &reply);
    for (bool unused; !reply.done && !stop_requested();)
        client_wait(&link->client, -1, &unused, MCP_POLL);
}

static bool open_link(struct mcp_link *link, struct error *error) {
    (void)link, (void)error;
    return true;
}

static void forget_session(struct mcp_link *link) {
    free(link->session);
    link->session = NULL;
}

static void close_link(struct mcp_link *link) {
    reply_release(&link->reply);
    if (link->session != NULL)
        tell(link, "DELETE", "");
    forget_session(link);
    client_release(&link->client);
    buffer_release(&link->arrived);
}

static void send_message(struct mcp_link *link, const json_t *message, const struct list *headers) {
    AUTO_FREE char *body = tree_text(message);
    if (json_object_get(message, "id") == NULL || json_object_get(message, "method") == NULL) {
        tell(link, "POST", body);
        return;
    }
    reply_release(&link->reply);
    buffer_clear(&link->arrived);
    link->status = 0;
    start(link, "POST", body, headers, link->deadline - clock_elapsed() + SECOND, &link->reply);
}

/* It goes back in a header, so only what the protocol allows is taken. */
static void note_session(struct mcp_link *link) {
    const char *given = reply_header(&link->reply, "mcp-session-id");
    size_t length = 0;
    while (given[length] > ' ' && given[length] < 0x7f)
        length++;
    if (link->session == NULL && length > 0 && length < SESSION_LIMIT && given[length] == '\0')
        link->session = xstrdup(given);
}

static bool tell_failure(struct mcp_link *link, struct error *error) {
    const long status = link->reply.status;
    json_auto_t *body = tree_parse(buffer_text(&link->arrived));
    const char *message = field_text(json_object_get(body, "error"), "message");
    AUTO_FREE char *said = redact(link->entry->redactor, message, 400);
    if (status == 0)
        return fail(error, MCP_GONE, "%s", link->reply.failure);
    if (status == 404 && link->session != NULL) {
        forget_session(link);
        return fail(error, MCP_EXPIRED, "it has forgotten the session");
    }
    if (status / 100 == 2)
        return fail(error, MCP_REFUSED, "its reply held no answer");
    return fail(error, MCP_REFUSED, "it answered with HTTP status %ld%s%s", status,
                *said != '\0' ? ": " : "",
                *said != '\0'                    ? said
                : status == 401 || status == 403 ? "; see to its \"headers\" in mcp.json"
                : status / 100 == 3              ? ", and redirects are not followed"
                                                 : "");
}

static bool receive(struct mcp_link *link, struct buffer *text, struct error *error) {
    struct reply *reply = &link->reply;
    if (link->status == 0)
        link->status = stream_status(reply);
    link->received += reply->body.length;
    buffer_add(&link->arrived, reply->body.data, reply->body.length);
    buffer_cut(&reply->body, 0);
    if (link->status / 100 == 2) {
        note_session(link);
        if (stream_has_events(reply) && stream_next_event(&link->arrived, text))
            return true;
        buffer_clear(text);
        if (!stream_has_events(reply) && reply->done && link->arrived.length > 0) {
            buffer_add(text, link->arrived.data, link->arrived.length);
            buffer_clear(&link->arrived);
            return true;
        }
    }
    if (reply->done)
        return tell_failure(link, error);
    bool unused;
    client_wait(&link->client, -1, &unused, MCP_POLL);
    return true;
}

const struct mcp_transport mcp_http = {"http", open_link, close_link, send_message, receive};
