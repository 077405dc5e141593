/* From a model's investigation to the draft of a runbook that knows the same cause again. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Leaves a new "draft" record, for draft_keep. With no name, it takes that of the alert's rule.
 * Fails with EX_DATAERR if the run holds nothing that can be looked for again.
 */
bool distill(struct ledger *ledger, const struct config *config, const char *run, const char *name,
             json_t **draft, struct error *error);
