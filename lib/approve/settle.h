/* What became of each fix. Exit status 0 proves nothing: a fix held if its condition then ended. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Stores, in the open batch, each execution and verification that is due, and appends it to made.
 */
bool settle_fixes(struct ledger *ledger, const struct config *config, json_t *made,
                  struct error *error);
