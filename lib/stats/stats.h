/*
 * Counts and money over time. Each record is counted once, into the hour of its "at", so a question
 * costs as much as the days that it spans, whatever the ledger holds, and outlives pruning.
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
    MEASURE_FIXES,         /* Last verifications: held, did_not_hold or not_proved. */
    MEASURE_RECORDS,       /* By kind. */
    MEASURE_DELIVERIES,    /* By state. */
    MEASURE_TOOL_CALLS,    /* ran or refused. */
    MEASURE_SAVED,         /* Verdicts that were reused: priced, which has money, or unpriced. */
    MEASURE_LEVELS,        /* Episodes, by their first level and importance, as in "high low". */
    MEASURE_ENDINGS,       /* Episodes: without_a_person, with_a_person or expired. */
};

/* From one time up to another. An hour belongs to the period in which it begins. */
struct period {
    int64_t from;
    int64_t to;
};

/* The whole life of the ledger, in one step. What is counted by rule is not kept for it. */
#define ALL_TIME ((struct period){INT64_MIN, INT64_MIN + 1})

struct amount {
    int64_t count;
    double usd;
};

/* The period of that length which ends with the present hour, or so many before that one. */
struct period period_ago(int64_t length, int64_t periods);

/* Counts what has been stored since it was last called; call it before asking. It commits. */
bool stats_update(struct ledger *ledger, struct error *error);

/* The same, but it stops once that long has passed. It always does a few milliseconds' worth. */
bool stats_update_within(struct ledger *ledger, int64_t time, struct error *error);

/* With NULL for a name, the total of them all. */
bool stats_total(struct ledger *ledger, enum measure measure, const char *name,
                 struct period period, struct amount *total, struct error *error);

/* Appends {name, count, usd} to an array for the commonest names, the commonest first. */
bool stats_ranking(struct ledger *ledger, enum measure measure, struct period period, int64_t most,
                   json_t *ranking, struct error *error);

/* A position up to which no record is from that time or later. It counts and writes nothing. */
bool stats_position_before(struct ledger *ledger, int64_t time, int64_t *position,
                           struct error *error);
