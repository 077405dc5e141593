/*
 * The approve and reject buttons. The filter takes a rejection at once, and queues an approval for
 * a worker, which checks everything again under the rules as they then are. A press leaves the
 * queue only when its outcome is stored; fixes.h says why meeting it again runs nothing twice.
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/loop.h"

/* The filter's step. */
bool approve_take_press(struct ledger *ledger, const struct config *config,
                        const struct record *line, struct loop *loop, struct error *error);

/* Whether any press is queued under this configuration. */
bool approve_has_queued(struct ledger *ledger, const struct config *config, bool *any,
                        struct error *error);

/* The worker's side: decides and runs what is queued, one fix at a time. */
bool approve_drain(struct ledger *ledger, const struct config *config, struct error *error);
