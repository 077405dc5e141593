/* A client's bytes, through a connection: heads, bodies, chunks, queries and forms. */
#include "fuzz.h"

#include "base/file.h"
#include "base/url.h"
#include "http/connection.h"

#include <fcntl.h>
#include <unistd.h>

enum { PIPE_SIZE = 1024 * 1024 };

static enum http_admission admit(void *state, struct http_exchange *exchange) {
    (void)state;
    (void)exchange;
    return HTTP_TRUSTED;
}

static void check_parameters(const struct http_request *request) {
    AUTO_BUFFER value = {0};
    url_parameter(&value, request->query, "token");
    require(value.length <= strlen(request->query));
    buffer_clear(&value);
    form_field(&value, buffer_text(&request->body), "payload");
    require(value.length <= request->body.length);
}

/* Nothing in a request that was taken could be read another way by a proxy in front. */
static void describe_request(struct buffer *out, const struct http_request *request) {
    const char *length = http_header(request, "content-length");
    require(http_is_token(request->method));
    require(*request->path == '/' || text_is(request->path, "*"));
    require(strpbrk(request->path, " \t\r\n?") == NULL);
    int framings = 0;
    require(length == NULL || strtoull(length, NULL, 10) == request->body.length);
    buffer_printf(out, "%s %s ? %s\n", request->method, request->path, request->query);
    for (size_t i = 0; i < request->header_count; i++) {
        const struct http_header *header = &request->headers[i];
        require(http_is_token(header->name) && strpbrk(header->value, "\r\n") == NULL);
        framings += text_among(header->name, "content-length transfer-encoding");
        require(framings <= 1);
        buffer_printf(out, "%s: %s\n", header->name, header->value);
    }
    for (size_t i = 0; i < request->body.length; i++)
        buffer_add_byte(out, request->body.data[i] != '\0' ? request->body.data[i] : '0');
    check_parameters(request);
}

static void step(struct connection *connection, struct buffer *requests) {
    connection_step(connection);
    while (connection->phase == PHASE_WAITING) {
        describe_request(requests, &connection->exchange.request);
        http_reply_begin(&connection->exchange.reply, 200, HTTP_TEXT);
        connection_reply(connection, true);
    }
}

/* Adds the requests that were served, and then the status of each reply. */
static void serve(struct buffer *out, const struct input *input, bool in_pieces) {
    static const char *const bodiless[] = {"/ping", NULL};
    static const struct http_service service = {.bodiless_paths = bodiless, .admit = admit};
    static int back[2];
    if (back[0] == 0)
        require(pipe2(back, O_NONBLOCK) == 0 && fcntl(back[0], F_SETPIPE_SZ, PIPE_SIZE) > 0);
    int forth[2];
    require(pipe(forth) == 0);
    struct connection *connection = connection_open(&service, forth[0], back[1]);
    for (size_t at = 0, size; at < input->length && connection->phase < PHASE_DRAIN; at += size) {
        size = in_pieces ? fuzz_piece(input, at) : input->length;
        require(write_fully(forth[1], input->bytes + at, size));
        step(connection, out);
    }
    close(forth[1]);
    if (connection->phase != PHASE_CLOSED)
        step(connection, out);
    require(connection->phase == PHASE_CLOSED);
    connection_free(connection);

    AUTO_BUFFER replies = {0};
    while (read_into(back[0], &replies, BUFSIZ) > 0)
        continue;
    for (const char *at = buffer_text(&replies); (at = strstr(at, "HTTP/1.1 ")) != NULL; at++) {
        if (at == replies.data || at[-1] == '\n')
            buffer_printf(out, "\n%.12s", at);
    }
}

static void check_escaping(const char *text) {
    AUTO_BUFFER query = {0};
    AUTO_BUFFER value = {0};
    buffer_add_text(&query, "a=1&token=");
    url_encode(&query, text);
    require(form_field(&value, query.data, "token"));
    require_same(buffer_text(&value), text);
}

void fuzz_try(const struct input *input) {
    AUTO_BUFFER whole = {0};
    AUTO_BUFFER pieces = {0};
    serve(&whole, input, false);
    serve(&pieces, input, true);
    /* Whether a connection outlives this refusal does depend on whether the body had come. */
    if (strstr(buffer_text(&whole), "\nHTTP/1.1 417") == NULL)
        require_same(buffer_text(&whole), buffer_text(&pieces));
    check_escaping(input->second);
}
