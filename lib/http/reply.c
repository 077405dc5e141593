#include "http/reply.h"

#include "base/clock.h"
#include "json/emit.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#define RETRY_SECONDS "5"
#define LOG_PERIOD MINUTE

enum { LOG_LINES_A_PERIOD = 30 };

static const char *status_phrase(int status) {
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {202, "Accepted"},
        {303, "See Other"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {409, "Conflict"},
        {410, "Gone"},
        {411, "Length Required"},
        {413, "Content Too Large"},
        {417, "Expectation Failed"},
        {431, "Request Header Fields Too Large"},
        {501, "Not Implemented"},
        {503, "Service Unavailable"},
        {505, "HTTP Version Not Supported"},
    };
    for (size_t i = 0; i < COUNT(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return "";
}

void http_reply_release(struct http_reply *reply) {
    buffer_release(&reply->headers);
    buffer_release(&reply->body);
    buffer_release(&reply->note);
    *reply = (struct http_reply){0};
}

struct buffer *http_reply_begin(struct http_reply *reply, int status, const char *content_type) {
    http_reply_release(reply);
    reply->status = status;
    reply->content_type = content_type;
    return &reply->body;
}

void http_reply_header(struct http_reply *reply, const char *name, const char *value) {
    buffer_printf(&reply->headers, "%s: %s\r\n", name, value);
}

void http_reply_error(struct http_reply *reply, int status, const char *format, ...) {
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    struct buffer *body = http_reply_begin(reply, status, HTTP_JSON);
    buffer_add_byte(body, '{');
    emit_text(body, "error", reason);
    buffer_add_text(body, "}\n");
    buffer_add_text(&reply->note, reason);
    if (status == 503)
        http_reply_header(reply, "Retry-After", RETRY_SECONDS);
}

static const char *date_now(void) {
    static char text[40];
    static time_t written = -1;
    const time_t now = (time_t)(clock_now() / SECOND);
    struct tm parts;
    if (now != written && gmtime_r(&now, &parts) != NULL)
        strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", &parts);
    written = now;
    return text;
}

void http_reply_write_head(struct buffer *out, const struct http_reply *reply, bool keep_alive) {
    buffer_room(out, 256);
    buffer_printf(out, "HTTP/1.1 %d %s\r\nDate: %s\r\n", reply->status,
                  status_phrase(reply->status), date_now());
    buffer_printf(out, "Content-Type: %s\r\nContent-Length: %zu\r\nConnection: %s\r\n",
                  reply->content_type, reply->body.length, keep_alive ? "keep-alive" : "close");
    buffer_add_text(out, "X-Content-Type-Options: nosniff\r\n");
    buffer_add(out, reply->headers.data, reply->headers.length);
    buffer_add_text(out, "\r\n");
}

void http_reply_log(const struct http_reply *reply, const char *peer) {
    /* Counted apart, so that a stranger's mistakes cannot crowd out news of a full disk. */
    static struct allowance {
        int64_t ends;
        int used;
    } their_faults, our_faults;
    if (reply->note.length == 0)
        return;
    struct allowance *allowance = reply->status == 503 ? &our_faults : &their_faults;
    if (clock_elapsed() >= allowance->ends)
        *allowance = (struct allowance){.ends = clock_elapsed() + LOG_PERIOD};
    if (allowance->used == LOG_LINES_A_PERIOD)
        return;
    const bool is_last = ++allowance->used == LOG_LINES_A_PERIOD;
    complain("%s: %d %s%s", peer, reply->status, reply->note.data,
             is_last ? " (more of these go unlogged for up to a minute)" : "");
}
