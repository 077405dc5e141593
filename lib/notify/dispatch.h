/* From a record to letters: makes its card, and queues that for each channel that should get it. */
#pragma once

#include "notify/watch.h"

struct dispatcher {
    struct outbox outbox;
    struct routes routes;
    struct watcher watcher;
    struct list called; /* The channels that have been given a card. */
};

/* Start from {0}. It must not move afterwards. */
bool dispatcher_start(struct dispatcher *dispatcher, struct ledger *ledger,
                      const struct config *config, struct error *error);
void dispatcher_release(struct dispatcher *dispatcher);

/* Works in the open batch. A record that was met before does nothing. */
bool dispatch_record(struct dispatcher *dispatcher, const json_t *record, struct error *error);
