/* Requests that we make, over libcurl. Only programs that call out link this. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <stdint.h>

/* {0} is ready. It keeps its connections open from one request to the next. */
struct client {
    void *transfers;
};

/* Release every reply first. */
void client_release(struct client *client);

/* Only HTTP and HTTPS are spoken, and no redirect is followed. */
struct request {
    const char *url;
    const struct list *headers; /* Whole lines, as in "Name: value". */
    const char *body;
    size_t length;
    int64_t timeout;
};

/* Start with {0}. It must not move while its request is under way. */
struct reply {
    bool done;
    bool sent;           /* Some of the request left, so the server may have acted on it. */
    long status;         /* 0 if no answer came, and then failure says why. */
    const char *failure; /* Never holds the URL, which may be a secret. */
    int64_t retry_after; /* 0 if the server named no wait. */
    struct list headers;
    struct buffer body;

    struct client *client;
    void *transfer;
    void *request_headers;
};

#define AUTO_REPLY AUTO(reply_release) struct reply

/* Ends a request that is under way, as one that got no answer. */
void reply_abandon(struct reply *reply, const char *failure);
void reply_release(struct reply *reply);

/* The value of a header, or "". */
const char *reply_header(const struct reply *reply, const char *name);

/* Copies the request. Nothing touches the network until client_wait. */
void client_start(struct client *client, const struct request *request, struct reply *reply);

/* Works on all requests until one is done, input (unless negative) is readable, or time is up. */
void client_wait(struct client *client, int input, bool *input_ready, int64_t timeout);

/* Both of those, for one request. */
void client_post(struct client *client, const struct request *request, struct reply *reply);
