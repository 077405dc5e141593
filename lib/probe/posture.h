/* Proves, before anything is investigated, that the node is no wider than it declared. */
#pragma once

#include "config/config.h"
#include "sandbox/sandbox.h"

#include <jansson.h>

/*
 * Builds the sandbox, and runs the short selftest and the posture checks. On failure the message is
 * a whole sentence for a card. On success *measured is a new small object for the report.
 */
bool posture_prove(struct sandbox *sandbox, const struct config *config, json_t **measured,
                   struct error *error);
