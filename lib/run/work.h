/* Carries a run from the queue to its report, through stops, deadlines and interruptions. */
#pragma once

#include "probe/inquiry.h"
#include "run/queue.h"

struct worksite {
    struct queue queue;
    const struct onlooker *onlooker; /* It also sees the report and any proposal. */

    /* A person is waiting, so a signal ends the run with a report rather than leaving it queued. */
    bool attended;

    /* They will read the report there and then, so it needs no card. */
    bool needs_no_card;
};

bool work_prepare(struct ledger *ledger, struct error *error);

/* Does nothing if the run is finished. The caller holds its thread's claim. */
bool work_on(const struct worksite *site, const char *id, struct error *error);

/* For a worker: works until nothing waits. A lane runs one at a time, across pipelines. */
bool work_drain(const struct worksite *site, const char *lane, struct error *error);
