/* What has been said of a condition, over all its episodes. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/*
 * The ruling on the latest episode of the event's condition that a person ruled on; or, if none
 * ever did, the latest inferred one. Leaves a new reference, or NULL.
 */
bool standing_ruling(struct ledger *ledger, const json_t *event, json_t **ruling,
                     struct error *error);
