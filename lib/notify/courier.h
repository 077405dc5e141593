/* A courier serves channels: it sends what is due, within each one's pace and allowances. */
#pragma once

#include "client/client.h"
#include "notify/outbox.h"

struct courier {
    struct outbox outbox;
    void (*print)(const json_t *delivery); /* Called for each, once it is committed. */
    bool dry; /* Renders each card, and takes it as sent. For a ledger of its own alone. */

    bool closing;        /* No more is coming, so a digest need not wait for more. */
    struct list errands; /* Channels for which it has queued something. */
    struct client client;
};

#define AUTO_COURIER AUTO(courier_release) struct courier

void courier_release(struct courier *courier);

/* Returns at once if another has the channel's claim: that one will look again before it leaves. */
bool courier_serve(struct courier *courier, const char *channel, struct error *error);

/*
 * The last call. Serves the channel once more, and then those that it passed cards on to: until now
 * they were left to their own couriers, so that a channel that hangs holds up no other.
 */
bool courier_finish(struct courier *courier, const char *channel, struct error *error);
