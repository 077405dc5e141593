#include "http/connection.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, SLOWEST_BYTES_A_SECOND = 16 * 1024 };

static void enter(struct connection *connection, enum phase phase) {
    connection->phase = phase;
    connection->deadline = clock_elapsed() + connection->service->timeout;
}

struct connection *connection_open(const struct http_service *service, int from, int to) {
    struct connection *connection = xalloc(1, sizeof *connection);
    *connection = (struct connection){.service = service,
                                      .exchange = {.client = from},
                                      .from = from,
                                      .to = to,
                                      .is_socket = descriptor_is_socket(to),
                                      .peer = address_of_peer(from),
                                      .since = clock_elapsed()};
    /* A reply is one write, so holding it back gains nothing. This fails, harmlessly, off TCP. */
    setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    enter(connection, PHASE_HEAD);
    return connection;
}

static void forget_exchange(struct connection *connection) {
    http_request_release(&connection->exchange.request);
    http_reply_release(&connection->exchange.reply);
    connection->trusted = false;
    connection->searched = 0;
    if (connection->input.length == 0 || connection->after_reply != PHASE_HEAD)
        buffer_release(&connection->input);
}

void connection_free(struct connection *connection) {
    /* The standard descriptors stay, so that no file opened later can take their place. */
    if (connection->from > STDERR_FILENO)
        close(connection->from);
    else if (connection->is_socket)
        shutdown(connection->to, SHUT_WR);
    forget_exchange(connection);
    buffer_release(&connection->input);
    buffer_release(&connection->output);
    free(connection);
}

/* Returns whether all of the output has gone. */
static bool flush(struct connection *connection) {
    while (connection->sent < connection->output.length) {
        const char *bytes = connection->output.data + connection->sent;
        const size_t length = connection->output.length - connection->sent;
        const ssize_t sent = connection->is_socket
                                 ? send(connection->to, bytes, length, MSG_DONTWAIT)
                                 : write(connection->to, bytes, length);
        if (sent < 0) {
            if (errno != EAGAIN && errno != EINTR)
                connection->phase = PHASE_CLOSED;
            return false;
        }
        connection->sent += (size_t)sent;
    }
    buffer_release(&connection->output);
    connection->sent = 0;
    return true;
}

static void queue_reply(struct connection *connection, enum phase after_reply) {
    const struct http_reply *reply = &connection->exchange.reply;
    http_reply_log(reply, connection->peer.text);
    http_reply_write_head(&connection->output, reply, after_reply == PHASE_HEAD);
    if (!text_is(connection->exchange.request.method, "HEAD"))
        buffer_add(&connection->output, reply->body.data, reply->body.length);
    connection->after_reply = after_reply;
    forget_exchange(connection);
    enter(connection, PHASE_REPLY);
}

static void send_reply(struct connection *connection) {
    if (!flush(connection))
        return;
    enter(connection, connection->after_reply);
    if (connection->phase == PHASE_DRAIN &&
        (!connection->is_socket || shutdown(connection->to, SHUT_WR) != 0))
        connection->phase = PHASE_CLOSED;
}

/* The connection outlives a refusal only if the unwanted body is here already, to be skipped. */
static void refuse_unread(struct connection *connection) {
    const struct body_reader *body = &connection->body;
    const bool can_skip = (body->state == BODY_DONE || body->state == BODY_BYTES) &&
                          body->left <= connection->input.length &&
                          http_request_keeps_alive(&connection->exchange.request);
    if (can_skip)
        buffer_drop(&connection->input, body->left);
    queue_reply(connection, can_skip ? PHASE_HEAD : PHASE_DRAIN);
}

static void admit(struct connection *connection) {
    struct http_exchange *exchange = &connection->exchange;
    const char *expectation =
        exchange->request.is_version_1_0 ? NULL : http_header(&exchange->request, "expect");
    enum http_admission admission = HTTP_REFUSED;
    if (expectation != NULL && strcasecmp(expectation, "100-continue") != 0)
        http_reply_error(&exchange->reply, 417, "the only expectation met is 100-continue");
    else
        admission = connection->service->admit(connection->service->state, exchange);
    if (admission == HTTP_REFUSED) {
        refuse_unread(connection);
        return;
    }
    connection->trusted = admission == HTTP_TRUSTED;
    if (connection->trusted)
        connection->since = clock_elapsed();
    enter(connection, PHASE_BODY);
    if (expectation != NULL && connection->body.state != BODY_DONE) {
        buffer_add_text(&connection->output, "HTTP/1.1 100 Continue\r\n\r\n");
        flush(connection);
    }
}

/* The length of the head, or 0 until it is whole. A bare LF ends it too, for the parser to name. */
static size_t find_head(struct connection *connection) {
    struct buffer *input = &connection->input;
    size_t blank = 0; /* Some clients follow a body with a line ending that they did not count. */
    while (text_starts(buffer_text(input) + blank, "\r\n"))
        blank += 2;
    buffer_drop(input, blank);
    for (size_t at = connection->searched; at < input->length; at++) {
        if (input->data[at] == '\n' &&
            (at == 0 || input->data[at - 1] != '\r' || (at >= 2 && input->data[at - 2] == '\n')))
            return at + 1;
    }
    connection->searched = input->length > 1 ? input->length : 0;
    return 0;
}

static bool may_lack_body(const struct http_service *service, const char *path) {
    const char *const *prefix = service->bodiless_paths;
    while (*prefix != NULL && !text_starts(path, *prefix))
        prefix++;
    return *prefix != NULL;
}

/* To take a body with no length for empty would acknowledge a payload that was never read. */
static bool check_length(const struct http_service *service, struct http_exchange *exchange) {
    const struct http_request *request = &exchange->request;
    return !text_among(request->method, "POST PUT") ||
           http_header(request, "content-length") != NULL ||
           http_header(request, "transfer-encoding") != NULL ||
           may_lack_body(service, request->path) ||
           http_refuse(&exchange->reply, 411, "the request needs a Content-Length, or chunks");
}

static void read_head(struct connection *connection) {
    struct http_exchange *exchange = &connection->exchange;
    struct buffer *input = &connection->input;
    const size_t length = find_head(connection);
    if ((length > 0 ? length : input->length) > HTTP_HEAD_LIMIT) {
        http_reply_error(&exchange->reply, 431, "the headers are over the limit of %d KiB",
                         HTTP_HEAD_LIMIT >> 10);
    } else if (input->length > 0 && input->data[0] == '\x16') {
        http_reply_error(&exchange->reply, 400, "this is plain HTTP, and the client began TLS");
    } else if (length == 0) {
        return;
    } else if (http_request_parse(&exchange->request, input->data, length, &exchange->reply) &&
               check_length(connection->service, exchange) &&
               body_begin(&connection->body, &exchange->request, &exchange->reply)) {
        buffer_drop(input, length);
        admit(connection);
        return;
    }
    queue_reply(connection, PHASE_DRAIN);
}

/* Bytes buy time, up to one timeout ahead: a large body may take long, but a trickle may not. */
static void extend_deadline(struct connection *connection, size_t bytes) {
    const int64_t earned = connection->deadline + (int64_t)bytes * SECOND / SLOWEST_BYTES_A_SECOND;
    const int64_t most = clock_elapsed() + connection->service->timeout;
    connection->deadline = earned < most ? earned : most;
}

static void read_body(struct connection *connection) {
    struct buffer *body = &connection->exchange.request.body;
    const size_t before = body->length;
    if (!body_read(&connection->body, &connection->input, body, &connection->exchange.reply))
        queue_reply(connection, PHASE_DRAIN);
    else if (connection->body.state == BODY_DONE)
        connection->phase = PHASE_WAITING;
    else
        extend_deadline(connection, body->length - before);
}

/* Goes as far as the bytes at hand allow, which may be through several refused requests. */
static void advance(struct connection *connection) {
    for (;;) {
        if (connection->phase == PHASE_HEAD)
            read_head(connection);
        if (connection->phase == PHASE_BODY)
            read_body(connection);
        if (connection->phase != PHASE_REPLY)
            return;
        send_reply(connection);
        if (connection->phase != PHASE_HEAD)
            return;
    }
}

static void receive(struct connection *connection) {
    char bytes[READ_SIZE];
    const ssize_t got = read(connection->from, bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) {
        connection_dismiss(connection, 400, "the request was cut short");
        connection->phase = PHASE_CLOSED;
    } else if (got > 0 && connection->phase != PHASE_DRAIN) {
        if (connection_is_idle(connection) && bytes[0] != '\r' && bytes[0] != '\n')
            enter(connection, PHASE_HEAD); /* The wait between requests is not held against it. */
        buffer_add(&connection->input, bytes, (size_t)got);
    }
}

struct pollfd connection_interest(const struct connection *connection) {
    if (connection->output.length > 0)
        return (struct pollfd){.fd = connection->to, .events = POLLOUT};
    return (struct pollfd){.fd = connection->phase == PHASE_WAITING ? -1 : connection->from,
                           .events = POLLIN};
}

void connection_step(struct connection *connection) {
    if (connection->output.length == 0)
        receive(connection);
    else if (connection->phase != PHASE_REPLY)
        flush(connection);
    advance(connection);
}

void connection_reply(struct connection *connection, bool may_keep_alive) {
    const enum phase ending = connection->input.length > 0 ? PHASE_DRAIN : PHASE_CLOSED;
    const bool keep = may_keep_alive && http_request_keeps_alive(&connection->exchange.request);
    connection->was_answered = true;
    queue_reply(connection, keep ? PHASE_HEAD : ending);
    advance(connection);
}

void connection_dismiss(struct connection *connection, int status, const char *reason) {
    if (connection->phase <= PHASE_WAITING && !connection_is_idle(connection)) {
        http_reply_error(&connection->exchange.reply, status, "%s", reason);
        queue_reply(connection, PHASE_DRAIN);
        send_reply(connection);
        if (connection->phase == PHASE_DRAIN)
            return;
    }
    connection->phase = connection->after_reply = PHASE_CLOSED;
    forget_exchange(connection);
    buffer_release(&connection->output);
}

bool connection_is_idle(const struct connection *connection) {
    return connection->phase == PHASE_HEAD && connection->input.length == 0;
}

size_t connection_weight(const struct connection *connection) {
    const struct http_request *request = &connection->exchange.request;
    return connection->input.capacity + connection->output.capacity + request->head.capacity +
           request->header_count * sizeof *request->headers + request->body.length;
}
