/*
 * A round: one turn at one channel, by whoever holds its claim. All that is decided about that
 * channel's letters is decided in a round, so no two processes ever decide at once.
 */
#pragma once

#include "channel/channel.h"
#include "notify/courier.h"

struct round {
    struct courier *courier;
    const struct outbox *outbox;
    const char *channel;
    const struct config_section *section;
    struct channel_traits traits;

    json_t *deliveries; /* Stored in the open batch, and printed once that is committed. */
    json_t *unheard;    /* Dead cards that no channel is left to take, for stderr likewise. */
};

#define AUTO_ROUND AUTO(round_release) struct round

struct round round_start(struct courier *courier, const char *channel);
void round_release(struct round *round);

/* Takes over the reference. */
bool round_store(struct round *round, json_t *delivery, struct error *error);

bool round_commit(struct round *round, struct error *error);

/* Commits if the batch has held the turn long enough: for loops over many letters. */
bool round_breathe(struct round *round, struct error *error);

/* Queues a card for any channel, to be served once this round's courier is free. */
bool round_post(struct round *round, const json_t *card, const char *channel, const char *topic,
                struct error *error);
