/* Requests that we make, over libcurl. Only programs that call out link this. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdint.h>

/* {0} is ready. It keeps its connections open from one request to the next. */
struct client {
    void *handle;
};

void client_release(struct client *client);

struct request {
    const char *url;
    const struct list *headers; /* Whole lines, as in "Name: value". */
    const char *body;
    size_t length;
    int64_t timeout;
};

struct reply {
    long status;         /* 0 if no answer came, and then failure says why. */
    const char *failure; /* Never holds the URL, which may be a secret. */
    int64_t retry_after; /* 0 if the server named no wait. */
    struct buffer body;
};

#define AUTO_REPLY AUTO(reply_release) struct reply

void reply_release(struct reply *reply);

/* Speaks only HTTP and HTTPS, and follows no redirect. */
void client_post(struct client *client, const struct request *request, struct reply *reply);
