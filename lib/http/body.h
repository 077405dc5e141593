/* Finds where a request's body ends, by its length or its chunks, as the bytes come in. */
#pragma once

#include "http/request.h"

enum body_state {
    BODY_DONE,
    BODY_BYTES,
    BODY_CHUNK_SIZE,
    BODY_CHUNK_BYTES,
    BODY_CHUNK_END,
    BODY_TRAILER,
};

struct body_reader {
    enum body_state state;
    size_t left; /* Of the body or the chunk; among the trailers, of their allowance. */
};

/* Reads the framing from the headers, or fills in the refusal. */
bool body_begin(struct body_reader *reader, const struct http_request *request,
                struct http_reply *refusal);

/* Moves what input holds of the body into body, and leaves whatever follows it. */
bool body_read(struct body_reader *reader, struct buffer *input, struct buffer *body,
               struct http_reply *refusal);
