/* The newest record of a kind in an episode. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* Leaves a new reference, or NULL if there is none. */
bool latest_in_episode(struct ledger *ledger, const char *episode, const char *kind,
                       json_t **record, struct error *error);
