#include "engine/caller.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "json/field.h"

#include <errno.h>
#include <sodium.h>
#include <sys/socket.h>

#define HEAD_PATIENCE (10 * SECOND)

enum { READ_SIZE = 256 * 1024 };

void caller_release(struct caller *caller) {
    if (caller->phase != CALLER_NONE)
        close_descriptor(&caller->socket);
    buffer_release(&caller->input);
    buffer_release(&caller->output);
    http_request_release(&caller->request);
    *caller = (struct caller){0};
}

void caller_begin_reply(struct caller *caller, int status, const char *type, const char *headers) {
    buffer_printf(&caller->output,
                  "HTTP/1.1 %d Relayed\r\nContent-Type: %s\r\nConnection: close\r\n%s\r\n", status,
                  type, headers);
}

void caller_refuse(struct caller *caller, int status, const char *reason) {
    json_auto_t *body = json_pack("{s:s, s:{s:s, s:o}}", "type", "error", "error", "type",
                                  "invalid_request_error", "message", tree_string(reason));
    caller_begin_reply(caller, status, HTTP_JSON, "");
    tree_write(&caller->output, body);
    caller->phase = CALLER_ANSWERED;
}

static bool presents(const char *header, const char *token) {
    const size_t length = strlen(token);
    return header != NULL && strlen(header) >= length &&
           sodium_memcmp(header + strlen(header) - length, token, length) == 0;
}

static void read_request(struct caller *caller, const char *token) {
    AUTO(http_reply_release) struct http_reply refusal = {0};
    struct http_request *request = &caller->request;
    struct buffer *input = &caller->input;
    const char *end = caller->phase == CALLER_HEAD ? strstr(buffer_text(input), "\r\n\r\n") : NULL;
    const size_t length = end != NULL ? (size_t)(end - input->data) + strlen("\r\n\r\n") : 0;
    if (caller->phase == CALLER_HEAD && (end != NULL ? length : input->length) > HTTP_HEAD_LIMIT) {
        http_reply_error(&refusal, 431, "the headers are too long");
    } else if (end != NULL && http_request_parse(request, input->data, length, &refusal) &&
               body_begin(&caller->reader, request, &refusal)) {
        buffer_drop(input, length);
        caller->phase = CALLER_BODY;
        if (!presents(http_header(request, "x-api-key"), token) &&
            !presents(http_header(request, "authorization"), token))
            http_reply_error(&refusal, 401, "this is not the key that the engine was given");
    }
    if (refusal.status == 0 && caller->phase == CALLER_BODY &&
        body_read(&caller->reader, input, &request->body, &refusal) &&
        caller->reader.state == BODY_DONE)
        caller->phase = CALLER_WAITING;
    if (refusal.status != 0)
        caller_refuse(caller, refusal.status, buffer_text(&refusal.note));
}

/* A caller that has gone keeps its place, since its call must still be paid for. */
static void write_reply(struct caller *caller) {
    struct buffer *output = &caller->output;
    const ssize_t sent = send(caller->socket, output->data, output->length, MSG_NOSIGNAL);
    if (sent >= 0 || (errno != EAGAIN && errno != EINTR))
        buffer_drop(output, sent >= 0 ? (size_t)sent : output->length);
}

void caller_step(struct caller *caller, const char *token) {
    if (caller->phase == CALLER_HEAD || caller->phase == CALLER_BODY) {
        const ssize_t got = read_into(caller->socket, &caller->input, READ_SIZE);
        if (got > 0)
            read_request(caller, token);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR) ||
            (caller->phase == CALLER_HEAD && clock_elapsed() - caller->came_at > HEAD_PATIENCE))
            caller_release(caller);
    }
    if (caller->output.length > 0)
        write_reply(caller);
    if (caller->phase == CALLER_ANSWERED && caller->output.length == 0)
        caller_release(caller);
}
