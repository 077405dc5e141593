/* What a stretch of the chain adds to the tables, before it is stored. For lib/stats alone. */
#pragma once

#include "stats/spell.h"
#include "stats/stats.h"

enum { NAME_LIMIT = 120 };

struct sum {
    enum measure measure;
    int64_t hour;
    char name[NAME_LIMIT + 1];
    int64_t count;
    int64_t nanodollars;
};

struct batch {
    struct ledger *ledger;
    struct sum *sums;
    size_t count;
    int64_t hour; /* Of the record in hand. */

    struct spell *spells;
    size_t spell_count;
    json_t *spell_places; /* In that array, by id. */

    json_t *prices; /* Of the verdicts that were reused, by the event that paid. */
    json_t *firsts; /* Pairs of an hour and a position: wherever the hour changes. */
};

/* Counts one, in the batch's hour. In count.c. */
struct sum *batch_add(struct batch *batch, enum measure measure, const char *name);

/* Adds what a record counts for. In measure.c, as is the next. */
bool measure_record(struct batch *batch, const struct record *record, struct error *error);

/* Adds what it counts for that a record has taken an episode from one state to another. */
void measure_change(struct batch *batch, const struct record *record, enum spell_state was,
                    const struct spell *spell);
