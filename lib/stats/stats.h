/*
 * Counts and money over time. Each record is counted once, into the hour of its "at", so a question
 * costs as much as the hours that it spans, whatever the ledger holds, and outlives pruning.
 */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

#define WEEK (7 * DAY)

/* What is counted, and by what name. Stored by number, so only ever add to the end. */
enum measure {
    MEASURE_ALERTS,        /* Firings that were judged, by rule (with no rule, by source). */
    MEASURE_EPISODES,      /* Those that opened an episode, by rule. */
    MEASURE_PAGES,         /* Those that no gate held, by rule. */
    MEASURE_HELD,          /* The rest, by gate. */
    MEASURE_VERDICTS,      /* By route. */
    MEASURE_INTERRUPTIONS, /* Messages sent, by kind of card; a digest is one. */
    MEASURE_SPEND,         /* Model calls whose price is known, by who made them. Has money. */
    MEASURE_UNPRICED,      /* The other model calls. */
    MEASURE_REPORTS,       /* By outcome. */
    MEASURE_RULINGS,       /* useful, noise, regret or inferred. */
    MEASURE_FIXES,         /* held, "did not hold" or "not proved". */
};

/* From one time up to another. An hour belongs to the period in which it begins. */
struct period {
    int64_t from;
    int64_t to;
};

struct amount {
    int64_t count;
    double usd;
};

/* The period of that length which ends with the present hour, or so many before that one. */
struct period period_ago(int64_t length, int64_t periods);

/* Counts what has been stored since it was last called; call it before asking. It commits. */
bool stats_update(struct ledger *ledger, struct error *error);

/* The same, but it stops after a few milliseconds' worth, and says whether there is more. */
bool stats_advance(struct ledger *ledger, bool *more, struct error *error);

/* With NULL for a name, the total of them all. */
bool stats_total(struct ledger *ledger, enum measure measure, const char *name,
                 struct period period, struct amount *total, struct error *error);

/* Appends {name, count, usd} to an array for the commonest names, the commonest first. */
bool stats_ranking(struct ledger *ledger, enum measure measure, struct period period, int64_t most,
                   json_t *ranking, struct error *error);

/* Fills in the totals of count periods in a row, each a step long, such as DAY or WEEK. */
bool stats_series(struct ledger *ledger, enum measure measure, int64_t from, int64_t step,
                  struct amount *totals, size_t count, struct error *error);
