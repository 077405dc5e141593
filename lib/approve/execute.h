/* Runs an approved fix, at most once. See fixes.h for what a crash leaves. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Checks the approval and the rules, stores the approval, runs the steps in order up to the first
 * that fails, and stores the execution, leaving a new reference to it. From the moment the approval
 * is stored, a hang-up, an interrupt or SIGTERM is ignored. If the approval is only the first of
 * two (see quorum.h), it is stored, nothing runs, and the execution is left NULL.
 */
bool execute_fix(struct ledger *ledger, const struct config *config, const json_t *proposal,
                 json_t *approval, json_t **execution, struct error *error);

/* Stores, in the open batch, the execution that the steps' progress amounts to. */
bool execute_settle(struct ledger *ledger, const json_t *proposal, json_t *steps,
                    json_t **execution, struct error *error);
