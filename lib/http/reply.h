/* What a request is answered with. */
#pragma once

#include "base/buffer.h"

#define HTTP_JSON "application/json"
#define HTTP_TEXT "text/plain; charset=utf-8"

/* {0} is no reply yet. */
struct http_reply {
    int status;
    const char *content_type;
    struct buffer headers; /* Whole lines. */
    struct buffer body;
    struct buffer note; /* What the log says of a refusal. The client never sees it. */
};

void http_reply_release(struct http_reply *reply);

/* Starts the reply afresh, and returns its body to be filled. content_type is not copied. */
struct buffer *http_reply_begin(struct http_reply *reply, int status, const char *content_type);

/* Neither name nor value may be outside text. */
void http_reply_header(struct http_reply *reply, const char *name, const char *value);

/* Makes the reply {"error": reason}, with the same reason as its note. A 503 gets Retry-After. */
void http_reply_error(struct http_reply *reply, int status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same as an expression that is false, for "return http_refuse(...)". */
#define http_refuse(...) (http_reply_error(__VA_ARGS__), false)

/* Adds the status line and the headers, as they go on the wire. */
void http_reply_write_head(struct buffer *out, const struct http_reply *reply, bool keep_alive);

/* Complains of a refusal, but not so often that clients could fill the log. */
void http_reply_log(const struct http_reply *reply, const char *peer);
