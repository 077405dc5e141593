/* Shortens a story: of a run of repeats and their receipts, one is told and the rest are counted.
 */
#pragma once

#include "ledger/query.h"
#include "json/scan.h"

/* Start with visit and context. A count comes to visit as a record of the kind "repeats". */
struct abridger {
    line_visitor *visit;
    void *context;
    struct scanner scanner;
    struct buffer receipt; /* Held back until it is seen what came of it. */
    int64_t repeats;
    struct id last_at;
};

#define AUTO_ABRIDGER AUTO(abridger_release) struct abridger

void abridger_release(struct abridger *abridger);

/* Its context is the abridger. Call abridger_flush after the last line. */
line_visitor abridger_take;
void abridger_flush(struct abridger *abridger);
