/*
 * The queue of investigations: one for each episode, however often it is fed.
 *
 *   a row, claim free, no attempts   waiting
 *   a row, claim held                running
 *   a row, claim free, attempts      interrupted; only reads were lost, so it is tried again
 *   no row, a report                 finished; the row went in the commit that stored the report
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

bool queue_prepare(struct ledger *ledger, struct error *error);

/* Queues the investigation of an event's episode, in the open batch, unless it has one. */
bool queue_add(struct ledger *ledger, const struct config *config, const json_t *event,
               struct error *error);

/* How many wait or run under this configuration, counting no further than most. */
bool queue_length(struct ledger *ledger, const struct config *config, int64_t most, int64_t *length,
                  struct error *error);

/* For a worker: investigates until nothing waits. A lane runs one at a time, across pipelines. */
bool queue_drain(struct ledger *ledger, const struct config *config, const char *lane,
                 struct error *error);
