/* What a program supplies to be served over HTTP. */
#pragma once

#include "http/request.h"

#include <stdint.h>

/* Few enough that storing a whole batch takes one short turn at the ledger. */
enum { HTTP_BATCH_LIMIT = 128 };

struct http_exchange {
    int client; /* For asking the kernel who it is, never for reading or writing. */
    struct http_request request;
    struct http_reply reply;
};

enum http_admission {
    HTTP_REFUSED,  /* The reply is filled in, and the body is not wanted. */
    HTTP_STRANGER, /* Read the body, but drop this client first when room runs out. */
    HTTP_TRUSTED,
};

struct http_service {
    void *state;

    /* A POST with no length is refused, unless its path begins with one of these. Ends in NULL. */
    const char *const *bodiless_paths;

    /* Looks at a request whose body has not been read. */
    enum http_admission (*admit)(void *state, struct http_exchange *exchange);

    /* Fills in the reply of each whole request that is waiting; none is sent until it returns. */
    void (*answer)(void *state, struct http_exchange *const *batch, size_t count);

    /* For work that those replies should not wait for. May be NULL. */
    void (*after_replies)(void *state);

    /* These two may be changed while serving. */
    int64_t timeout; /* The longest that a client may keep us waiting. */
    int64_t idle;    /* Stop after this long with no client; 0 is never. */
};
