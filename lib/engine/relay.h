/*
 * The one address that an agent CLI can reach. It holds the key, and makes one call at a time, so
 * that each is paid for before the next is admitted.
 */
#pragma once

#include "engine/caller.h"
#include "engine/toll.h"

#include <poll.h>

enum { RELAY_CALLERS = 8, RELAY_TOKEN_BYTES = 16 };

/* Start with a toll, and -1 as the listener. It must not move. */
struct relay {
    struct toll *toll;
    int listener;
    int port;
    char token[2 * RELAY_TOKEN_BYTES + 1]; /* Stands in for the key, and dies with the run. */
    char *url;
    struct list headers;
    struct caller callers[RELAY_CALLERS];

    /* The call under way. */
    struct caller *served;
    struct client client;
    struct reply reply;
    bool streaming;
    struct buffer events;
    size_t streamed;
    json_t *gathered;
    bool complete;
};

/* Reads the key, and listens on loopback. */
bool relay_open(struct relay *relay, struct error *error);
void relay_release(struct relay *relay);

/* Sleeps a moment at most, or until the relay or one of the others has something to do. */
void relay_wait(struct relay *relay, const struct pollfd *others, size_t count);

/* These two fail only if the ledger does. The second records a call that is under way. */
bool relay_advance(struct relay *relay, struct error *error);
bool relay_finish(struct relay *relay, struct error *error);
