/*
 * How far a fix has come: an array with an object for each step, whose state is one of
 *
 *   not started   it was never begun
 *   unknown       it was begun, or may have been, and its end was not seen
 *   refused       its executor would not run it, or could not be reached
 *   ran           it has an exit status
 */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* A new reference, in which nothing has started. */
json_t *progress_new(const json_t *proposal);

/* Gives a step the state in which the fix stops, and why. */
void progress_stop(json_t *step, const char *state, const char *reason);

bool progress_succeeded(const json_t *step);

/* Whether any step can have changed anything. */
bool progress_has_begun(const json_t *steps);

/* A new execution record that tells of those steps. */
json_t *progress_report(const char *id, const json_t *proposal, const json_t *approval,
                        json_t *steps);

/* Ends the fix: stores, in the open batch, its execution, and leaves a new reference to that. */
bool progress_settle(struct ledger *ledger, const json_t *proposal, json_t *steps,
                     json_t **execution, struct error *error);
