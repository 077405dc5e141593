/* An HTTP/1.1 request, read strictly: what two parsers might read differently is refused. */
#pragma once

#include "http/reply.h"

enum { HTTP_HEAD_LIMIT = 32 * 1024, HTTP_BODY_LIMIT = 16 * 1024 * 1024 };

struct http_header {
    const char *name; /* In lower case. */
    const char *value;
};

/* {0} is empty. The strings point into head. */
struct http_request {
    struct buffer head;
    const char *method;
    const char *path;  /* As sent, with its percent escapes. */
    const char *query; /* "" if there is none. */
    bool is_version_1_0;
    struct http_header *headers;
    size_t header_count;
    struct buffer body;
};

void http_request_release(struct http_request *request);

/* Fills an empty request from a head that ends in its blank line, or fills in the refusal. */
bool http_request_parse(struct http_request *request, const char *head, size_t length,
                        struct http_reply *refusal);

/* The first value of a header, whatever the case of its name, or NULL. */
const char *http_header(const struct http_request *request, const char *name);

/* Whether the connection may carry another request after this one. */
bool http_request_keeps_alive(const struct http_request *request);

/* Whether text could be the name of a header. */
bool http_is_token(const char *text);
