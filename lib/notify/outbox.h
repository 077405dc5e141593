/*
 * The outbox: a row, or letter, for each card on its way to each channel.
 *
 *   waiting   to be sent, or being sent, by whoever holds its channel's claim
 *   folded    to be told in its group's next digest, which is made only as it is sent
 *   parked    an alarm that no channel could take; it waits until its own works again
 *   dead      given up, and kept so that a person can have it tried again
 *   no row    sent, alone or in a digest; the row went in the commit that stored its delivery
 *
 * A crash between sending and that commit sends the card again. For a commit that fails, see
 * unrecorded.h.
 */
#pragma once

#include "base/list.h"
#include "config/config.h"
#include "ledger/sql.h"
#include "record/id.h"

#include <jansson.h>

struct outbox {
    struct ledger *ledger;
    const struct config *config;
};

struct letter {
    int64_t number; /* 0 when there is none. A later letter may get the number of one that left. */
    struct id delivery;    /* The id that its last delivery will have. */
    struct id episode;     /* Its card's own id, if that has no episode. */
    struct id topic;       /* Empty if it must never be folded. */
    int64_t failing_since; /* 0 if it has not failed. */
    int64_t due;
    int64_t attempts;
    json_t *card;
};

#define AUTO_LETTER AUTO(letter_release) struct letter

/* The start of a query for letter_read. */
#define SELECT_LETTER                                                                              \
    "SELECT number, delivery, episode, topic, failing_since, due, attempts, card FROM outbox"

void letter_release(struct letter *letter);

/* Replaces the letter with the query's first row, or with none, and ends the query. */
bool letter_read(struct rows rows, struct letter *letter, struct error *error);

/* The time that a wait ends. One longer than any that we set means that the clock was put back. */
int64_t wait_end(int64_t until);

bool outbox_prepare(struct ledger *ledger, struct error *error);

/* NULL for stderr, and for a channel that has left the configuration. */
const struct config_section *outbox_section(const struct outbox *outbox, const char *channel);
bool outbox_knows(const struct outbox *outbox, const char *channel);

enum fate { FATE_NONE, FATE_ON_ITS_WAY, FATE_TOLD, FATE_DEAD };

/* What has become of a card on a channel. */
bool outbox_fate(const struct outbox *outbox, const json_t *card, const char *channel,
                 enum fate *fate, struct error *error);

/*
 * Queues a card in the open batch, unless the channel does not take its kind or has had it, and
 * then adds the channel to called. After a verdict or an escalation, the channel gets the rest of
 * the episode too.
 */
bool outbox_add(const struct outbox *outbox, const json_t *card, const char *channel,
                const char *topic, struct list *called, struct error *error);

/* Adds the channels that have a card waiting or folded. */
bool outbox_busy_channels(const struct outbox *outbox, struct list *channels, struct error *error);

/* The waiting letter whose turn it is: it is due, and no earlier one of its episode waits. */
bool outbox_next(const struct outbox *outbox, const char *channel, struct letter *letter,
                 struct error *error);

/* Steps to the next letter that is waiting or folded, in the order queued. */
bool outbox_step(const struct outbox *outbox, const char *channel, struct letter *letter,
                 struct error *error);

bool outbox_remove(const struct outbox *outbox, const struct letter *letter, struct error *error);

/* Starts a letter afresh in a state, under a new delivery id, since its last is on record. */
bool outbox_renew(const struct outbox *outbox, const struct letter *letter, const char *state,
                  struct error *error);

/* A new delivery record for a letter's card, with no body yet. */
json_t *letter_delivery(const struct letter *letter, const char *id, const char *channel,
                        const char *state);
