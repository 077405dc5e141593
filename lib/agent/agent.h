/* The investigator: its conversation, which a person can take up again, and its report. */
#pragma once

#include "agent/dialogue.h"

/*
 * Goes on from what the inquiry has found, and leaves it settled; after a request to stop, it is
 * left as it was. Whatever goes wrong becomes the outcome: this fails only if the ledger does.
 */
bool agent_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                       struct error *error);

/* The two ends of that, for a team, which comes between. The bench, role and share must be set. */
bool agent_begin(struct dialogue *investigator, struct error *error);

/* answer is its last report, or NULL if it gave none. Any steps in it are the caller's to take. */
bool agent_conclude(const struct dialogue *investigator, const json_t *answer, struct error *error);
