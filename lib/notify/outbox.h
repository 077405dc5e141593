/*
 * The outbox: every card that is queued ends as sent or dead.
 *
 *   a row                     waiting, or being sent by whoever holds its channel's claim
 *   no row, a last delivery   sent or dead; the row went in the commit that stored the delivery
 *
 * A crash between sending and that commit sends the card again.
 */
#pragma once

#include "client/client.h"
#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

struct outbox {
    struct ledger *ledger;
    const struct config *config;
};

bool outbox_prepare(struct ledger *ledger, struct error *error);

/* Queues a card for a channel, in the open batch, unless it is queued or was delivered. */
bool outbox_add(const struct outbox *outbox, const json_t *card, const char *channel, bool *added,
                struct error *error);

/* Adds the names of the channels that have a card to try now. */
bool outbox_due_channels(const struct outbox *outbox, struct list *channels, struct error *error);

/* For a worker: tries each card that is due on a channel, storing and printing each delivery. */
bool outbox_drain(const struct outbox *outbox, const char *channel, struct client *client,
                  struct error *error);
