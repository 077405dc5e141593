/*
 * A dry run: the stored events are judged again, each at its own time, in a scratch ledger that has
 * no name. No model is asked; where one would be, the answer that was stored stands in.
 */
#pragma once

#include "judge/judge.h"

struct rehearsal {
    struct ledger *real; /* NULL if there is none yet. */
    struct ledger *scratch;
    struct judge judge;
    int64_t calls; /* That would have been made. */
};

#define AUTO_REHEARSAL AUTO(rehearsal_release) struct rehearsal

/*
 * Start from {0}. Replays everything that is stored, and leaves the clock stopped at the present.
 */
bool rehearsal_start(struct rehearsal *rehearsal, const struct config *config, struct error *error);
void rehearsal_release(struct rehearsal *rehearsal);

/* Adds the lines that one more event, stored or new, comes to. */
bool rehearsal_hear(struct rehearsal *rehearsal, const struct record *record, struct buffer *lines,
                    struct error *error);

/* Sets "was" in a rehearsed event, to what really happened or null, and "changed". */
bool rehearsal_compare(const struct rehearsal *rehearsal, json_t *event, struct error *error);
