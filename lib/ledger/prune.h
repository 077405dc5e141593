/* Drops the bodies of old records whose work is finished. See hook-ledger(1). */
#pragma once

#include "ledger/ledger.h"
#include "ledger/retention.h"

#include <jansson.h>

struct prune_order {
    int64_t before;
    int64_t fixes_before;
    const char *actor;
    bool dry_run;
    const struct retention *const *subjects; /* Ends in NULL. */
};

struct prune_result {
    int64_t records;
    int64_t bytes;
    int64_t rows;  /* Of the subjects' own tables. */
    int64_t freed; /* Bytes that the file system got back. */
    json_t *kept;  /* How many old records stayed, by reason. */
};

#define AUTO_PRUNE_RESULT AUTO(prune_result_release) struct prune_result

void prune_result_release(struct prune_result *result);

/* Commits as it goes, so whatever stops it leaves a chain that verifies. */
bool prune_run(struct ledger *ledger, const struct prune_order *order, struct prune_result *result,
               struct error *error);

/* In prune_print.c. */
void prune_print(const struct prune_order *order, const struct prune_result *result, bool as_text);

/* For prune.c, in trim.c. This one sets each name that is held to its reason. */
bool prune_gather_holds(struct ledger *ledger, const struct prune_order *order, json_t *holds,
                        struct error *error);
bool prune_trim_tables(struct ledger *ledger, const struct prune_order *order, int64_t *rows,
                       struct error *error);
bool prune_return_space(struct ledger *ledger, int64_t *freed, struct error *error);
