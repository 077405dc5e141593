/* One connection to the relay: a request, a reply that may be written in pieces, and no more. */
#pragma once

#include "http/body.h"

#include <stdint.h>

enum caller_phase { CALLER_NONE, CALLER_HEAD, CALLER_BODY, CALLER_WAITING, CALLER_ANSWERED };

/* {0} is a free place. */
struct caller {
    enum caller_phase phase;
    int socket;
    int64_t came_at;
    struct buffer input;
    struct body_reader reader;
    struct http_request request;
    struct buffer output; /* Once it is answered and this is empty, the connection is closed. */
};

void caller_release(struct caller *caller);

/* Reads and writes what it can without waiting. A request must present the token. */
void caller_step(struct caller *caller, const char *token);

/* Begins a reply whose body ends when the connection does. headers are whole lines. */
void caller_begin_reply(struct caller *caller, int status, const char *type, const char *headers);

/* Answers with an error in the form that the model APIs share. */
void caller_refuse(struct caller *caller, int status, const char *reason);
