#include "engine/relay.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "client/stream.h"
#include "json/field.h"

#include <errno.h>
#include <netinet/in.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>

enum { POLL_MILLISECONDS = 50, ERROR_LIMIT = 8 * 1024, STREAM_LIMIT = 16 * 1024 * 1024 };

bool relay_open(struct relay *relay, struct error *error) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    unsigned char chance[RELAY_TOKEN_BYTES];
    randombytes_buf(chance, sizeof chance);
    sodium_bin2hex(relay->token, sizeof relay->token, chance, sizeof chance);
    relay->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (relay->listener < 0 || bind(relay->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(relay->listener, SOMAXCONN) != 0 ||
        getsockname(relay->listener, (struct sockaddr *)&address, &size) != 0)
        return fail(error, EX_OSERR, "the relay cannot listen on loopback: %s", strerror(errno));
    relay->port = ntohs(address.sin_port);
    return model_address(relay->toll->transcript.model, &relay->url, &relay->headers, error);
}

static void forget_call(struct relay *relay) {
    reply_release(&relay->reply);
    buffer_release(&relay->events);
    json_decref(relay->gathered);
    relay->gathered = NULL;
    relay->served = NULL;
    relay->streaming = relay->complete = false;
    relay->streamed = 0;
}

void relay_release(struct relay *relay) {
    forget_call(relay);
    client_release(&relay->client);
    for (size_t i = 0; i < RELAY_CALLERS; i++)
        caller_release(&relay->callers[i]);
    close_descriptor(&relay->listener);
    list_release(&relay->headers);
    free(relay->url);
}

static void watch(int set, int descriptor, bool writing) {
    epoll_ctl(set, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){.events = writing ? EPOLLOUT : EPOLLIN});
}

/* The client can wait on one descriptor besides its own, so the rest are gathered into one. */
void relay_wait(struct relay *relay, const struct pollfd *others, size_t count) {
    AUTO_CLOSE int set = epoll_create1(EPOLL_CLOEXEC);
    bool unused;
    for (size_t i = 0; i < count; i++)
        watch(set, others[i].fd, others[i].events == POLLOUT);
    for (size_t i = 0; i < RELAY_CALLERS; i++) {
        const struct caller *caller = &relay->callers[i];
        if (caller->phase == CALLER_NONE)
            watch(set, relay->listener, false);
        else if (caller->phase < CALLER_WAITING || caller->output.length > 0)
            watch(set, caller->socket, caller->output.length > 0);
    }
    client_wait(&relay->client, set, &unused, POLL_MILLISECONDS);
}

/* The headers that change how a service reads the body. */
static const char *const dialect_headers[] = {"anthropic-beta",
                                              "x-openai-internal-codex-responses-lite"};

static void send_on(struct relay *relay, struct caller *caller, const json_t *request) {
    const struct toll *toll = relay->toll;
    AUTO_FREE char *body = tree_text(request);
    AUTO_LIST headers = {0};
    for (size_t i = 0; i < relay->headers.count; i++)
        list_add(&headers, relay->headers.items[i]);
    for (size_t i = 0; i < COUNT(dialect_headers); i++) {
        const char *value = http_header(&caller->request, dialect_headers[i]);
        if (value != NULL)
            list_adopt(&headers, xformat("%s: %s", dialect_headers[i], value));
    }
    relay->served = caller;
    relay->gathered = json_object();
    stream_start(&relay->client, "POST",
                 &(struct request){.url = relay->url,
                                   .headers = &headers,
                                   .body = body,
                                   .length = strlen(body),
                                   .timeout = toll->limits.time - toll->progress.elapsed + SECOND},
                 &relay->reply);
}

static bool take_up(struct relay *relay, struct caller *caller, struct error *error) {
    struct toll *toll = relay->toll;
    if (!text_is(caller->request.method, "POST") ||
        !text_is(caller->request.path, wire_for(toll->transcript.model)->path)) {
        caller_refuse(caller, 404, "the relay passes only calls to the model");
        return true;
    }
    json_auto_t *request = tree_parse(buffer_text(&caller->request.body));
    buffer_release(&caller->request.body);
    const char *fault = transcript_confine(&toll->transcript, request);
    if (fault == NULL && !toll_admit(toll, request, error))
        return false;
    if (fault != NULL || toll->ended_by != NULL)
        caller_refuse(caller, 400, fault != NULL ? fault : toll->why.message);
    else
        send_on(relay, caller, request);
    return true;
}

static void pass_stream(struct relay *relay) {
    struct buffer *body = &relay->reply.body;
    AUTO_BUFFER data = {0};
    if (!relay->streaming)
        caller_begin_reply(relay->served, 200, "text/event-stream", "");
    relay->streaming = true;
    relay->streamed += body->length;
    buffer_add(&relay->served->output, body->data, body->length);
    buffer_add(&relay->events, body->data, body->length);
    buffer_cut(body, 0);
    while (!relay->complete && stream_next_event(&relay->events, &data)) {
        json_auto_t *event = tree_parse(data.data);
        if (event != NULL || text_is(data.data, "[DONE]"))
            relay->complete =
                wire_for(relay->toll->transcript.model)->gather(relay->gathered, event);
    }
    if (relay->complete || relay->streamed > STREAM_LIMIT)
        reply_abandon(&relay->reply, "its answer was too long");
}

/* A service's error may quote the key. */
static void pass_whole(struct relay *relay) {
    const struct reply *reply = &relay->reply;
    if (reply->status == 0) {
        caller_refuse(relay->served, 502, reply->failure);
        return;
    }
    AUTO_FREE char *wait =
        xformat("Retry-After: %lld\r\n", (long long)(reply->retry_after / SECOND));
    caller_begin_reply(relay->served, (int)reply->status, HTTP_JSON,
                       reply->retry_after > 0 ? wait : "");
    if (reply->status == 200) {
        json_auto_t *whole = tree_parse(buffer_text(&reply->body));
        relay->complete = json_object_update(relay->gathered, whole) == 0;
        buffer_add(&relay->served->output, reply->body.data, reply->body.length);
        return;
    }
    AUTO_FREE char *clean =
        redact(&relay->toll->transcript.inquiry->redactor, buffer_text(&reply->body), ERROR_LIMIT);
    buffer_add_text(&relay->served->output, clean);
}

static bool conclude(struct relay *relay, struct error *error) {
    if (relay->streaming)
        relay->reply.status = 200;
    else
        pass_whole(relay);
    relay->served->phase = CALLER_ANSWERED;
    const bool stored =
        toll_settle(relay->toll, &relay->reply, relay->complete ? relay->gathered : NULL, error);
    forget_call(relay);
    return stored;
}

static void admit_caller(const struct relay *relay, struct caller *place) {
    const int socket = accept4(relay->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0)
        *place =
            (struct caller){.phase = CALLER_HEAD, .socket = socket, .came_at = clock_elapsed()};
}

bool relay_advance(struct relay *relay, struct error *error) {
    if (relay->served != NULL && stream_status(&relay->reply) == 200 &&
        stream_has_events(&relay->reply))
        pass_stream(relay);
    if (relay->served != NULL && relay->reply.done && !conclude(relay, error))
        return false;
    for (size_t i = 0; i < RELAY_CALLERS; i++) {
        struct caller *caller = &relay->callers[i];
        if (caller->phase == CALLER_NONE)
            admit_caller(relay, caller);
        caller_step(caller, relay->token);
        if (caller->phase == CALLER_WAITING && relay->served == NULL &&
            relay->toll->ended_by == NULL && !take_up(relay, caller, error))
            return false;
    }
    return true;
}

bool relay_finish(struct relay *relay, struct error *error) {
    if (relay->served == NULL)
        return true;
    reply_abandon(&relay->reply, "the engine ended first");
    return conclude(relay, error);
}
