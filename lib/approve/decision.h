/*
 * A person's yes or no. Each refusal here comes before anything is written, so it uses nothing up.
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/* Loads, as a new reference, the proposal whose id is or begins with what a person typed. */
bool decision_find(struct ledger *ledger, const char *typed, json_t **proposal,
                   struct error *error);

/* Sets one of: waiting, ended (its episode has), rejected, running, executed, verified. */
bool decision_standing(struct ledger *ledger, const json_t *proposal, const char **standing,
                       struct error *error);

/* Fails with EX_NOPERM, and the reason, unless a good signature is all that the proposal lacks. */
bool decision_may_approve(struct ledger *ledger, const struct config *config,
                          const json_t *proposal, struct error *error);

/* A new approval record with that decision, approved or rejected, by the user who runs us. */
json_t *decision_new(const json_t *proposal, const char *decision);

bool decision_reject(struct ledger *ledger, const json_t *proposal, const json_t *approval,
                     struct error *error);
