/*
 * Tries the present prompt and model on labelled cases, and makes such cases of people's rulings.
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/* Appends the cases in a file of JSON lines; NULL is the shipped starter set. */
bool eval_read(const char *path, json_t *cases, struct error *error);

/*
 * Asks about each case, within the budget, storing only the calls. Gives print a record for each
 * case, and leaves a new reference to the totals.
 */
bool eval_run(struct ledger *ledger, const struct config *config, const json_t *cases,
              void (*print)(const json_t *record), json_t **totals, struct error *error);

/* A new case: the alert, and what the ruling says should have happened. */
json_t *eval_case_from(const json_t *ruling, const json_t *firing);
