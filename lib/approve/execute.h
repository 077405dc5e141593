/* Runs an approved fix, at most once. See fixes.h for what a crash leaves. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Waits until no other fix runs on the proposal's hosts, reads the configuration afresh, checks the
 * approval and the rules, stores the approval, runs the steps in order up to the first that fails,
 * and stores the execution, leaving a new reference to it. From the moment the approval is stored,
 * a hang-up, an interrupt or SIGTERM is ignored. If the approval is only the first of two (see
 * quorum.h), it is stored, nothing runs, and the execution is left NULL.
 */
bool execute_fix(struct ledger *ledger, const char *config_path, const json_t *proposal,
                 json_t *approval, json_t **execution, struct error *error);

/* An executor refused before anything ran, so the approval was not stored and nothing is used up.
 */
static inline bool execute_left_waiting(const json_t *execution) {
    return json_is_true(json_object_get(execution, "still_waiting"));
}
