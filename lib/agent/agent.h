/* The tool loop: a model asks, the guard and the sandbox answer, until it reports or must stop. */
#pragma once

#include "agent/brief.h"

/* The [model] that "[probe] model" names, or NULL. */
const struct config_section *agent_model(const struct config *config);

/*
 * Goes on from what the inquiry has found, and leaves it settled; after a request to stop, it is
 * left as it was. Whatever goes wrong becomes the outcome: this fails only if the ledger does.
 */
bool agent_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                       struct error *error);
