/*
 * [inhibit] rules. A rule and the values of its equal labels make a key: an event that matches the
 * source offers it for as long as its episode is open, and one that matches the target is held by
 * it.
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/id.h"

#include <jansson.h>

struct inhibitions {
    struct ledger *ledger;
    struct inhibition *rules;
    size_t count;
};

/* A rule that is new to the ledger is first offered the episodes that are already open. */
bool inhibitions_start(struct inhibitions *inhibitions, struct ledger *ledger,
                       const struct config *config, struct error *error);
void inhibitions_release(struct inhibitions *inhibitions);

/* Adds the keys that an event offers, and those that would hold it. */
void inhibitions_keys(const struct inhibitions *inhibitions, const json_t *event,
                      struct list *offered, struct list *feared);

bool inhibitions_offer(const struct inhibitions *inhibitions, const json_t *event,
                       const char *episode, struct error *error);

/* For an episode that has ended: it holds nothing more, and what it held is due for review. */
bool inhibitions_withdraw(const struct inhibitions *inhibitions, const char *episode,
                          struct error *error);

/* The open episode that holds an event of the episode own; the empty id if there is none. */
bool inhibitions_find(const struct inhibitions *inhibitions, const json_t *event, const char *own,
                      struct id *holder, struct error *error);
