/* One walk of a ledger's chain, told as it goes. For lib/proof alone. */
#pragma once

#include "proof/witness.h"

/* witnesses is NULL if no index is wanted. */
bool walk_ledger(struct ledger *ledger, struct witnesses *witnesses, struct kept_since kept_since,
                 struct teller *teller, struct verification *result, struct error *error);

/* Succeeds if no fault was told; what names the thing that is broken otherwise. */
bool walk_outcome(const struct teller *teller, const char *what, struct error *error);

/* Adds "3 event, 1 receipt" for an object of counts. */
void walk_add_counts(struct buffer *out, json_t *counts);
