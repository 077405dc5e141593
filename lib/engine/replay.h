/* The replay engine: a recorded run's calls take the place of a model. */
#pragma once

#include "probe/inquiry.h"

/*
 * Makes the calls again, at a venue that is open, and settles the inquiry with what has changed.
 * It leaves no steps. Fails only if the ledger does.
 */
bool replay_investigate(struct inquiry *inquiry, const json_t *report, const json_t *calls,
                        struct error *error);
