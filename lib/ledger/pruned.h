/*
 * The account of what was pruned. Bodies go in the commit that stores a prune record, which lists
 * their positions and holds a digest of their entries in the index, since no line vouches for those
 * any more. The table "prunings" only finds that record from a position, and is not believed.
 */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

#define PRUNE_KIND "prune"

/* The digest of the entries at those ranges, each an array of a first and a last position. */
bool pruned_digest(struct ledger *ledger, const json_t *ranges, struct digest_text *digest,
                   struct error *error);

/* Whether a prune record has that position among its ranges. */
bool pruned_lists(const json_t *record, int64_t position);

/* The prune record that was last looked at, and whether it is sound. Start with {0}. */
struct pruned_memo {
    int64_t position;
    json_t *record;
    bool sound;
};

void pruned_memo_release(struct pruned_memo *memo);

/*
 * For a record with no body: leaves NULL if the memo now holds a prune record that accounts for it,
 * or else what is wrong.
 */
bool pruned_account(struct ledger *ledger, struct pruned_memo *memo, int64_t position,
                    const char *at, const char **fault, struct error *error);
