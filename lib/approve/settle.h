/* What became of each fix. Exit status 0 proves nothing: a fix held if its condition then ended. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Stores, in the open batch, each execution and verification that is due, and appends it to made.
 * Unless on_time, alerts may still wait to be judged, so nothing is concluded from silence.
 */
bool settle_fixes(struct ledger *ledger, const struct config *config, bool on_time, json_t *made,
                  struct error *error);
