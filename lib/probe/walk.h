/* Investigates with no model, by walking the matching runbook from top to bottom. */
#pragma once

#include "probe/inquiry.h"
#include "probe/runbook.h"

/* Whatever goes wrong becomes the inquiry's outcome; this fails only if the ledger does. */
bool walk_runbook(struct inquiry *inquiry, const struct runbook *runbook, struct error *error);
