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

/* Loads the proposal that a button was for. Fails with EX_NOPERM unless it still has that digest.
 */
bool decision_load_version(struct ledger *ledger, const char *id, const char *digest,
                           json_t **proposal, struct error *error);

/*
 * Sets one of: waiting, ended (its episode has), replaced (by one with other steps),
 * duplicate (one with the same steps was decided since), rejected, running, executed, provisional,
 * verified.
 */
bool decision_standing(struct ledger *ledger, const json_t *proposal, const char **standing,
                       struct error *error);

/* Each of these fails with EX_NOPERM, and the reason, unless: it still waits for a decision; */
bool decision_check_waiting(struct ledger *ledger, const json_t *proposal, struct error *error);

/* it waits, fixes are not frozen, and the rules allow every step on a known host; */
bool decision_may_run(struct ledger *ledger, const struct config *config, const json_t *proposal,
                      struct error *error);

/* that, and there are people who may sign it; */
bool decision_may_approve(struct ledger *ledger, const struct config *config,
                          const json_t *proposal, struct error *error);

/* it may run, and that actor's press may stand for a signature. */
bool decision_may_press(struct ledger *ledger, const struct config *config, const json_t *proposal,
                        const char *actor, struct error *error);

/* A new approval record with that decision, approved or rejected, by the user who runs us. */
json_t *decision_new(const json_t *proposal, const char *decision);

/* A new approval that holds no more than "submit" needs, to be signed where there is no ledger. */
json_t *decision_for_submitting(const json_t *proposal);

/* The one to store, from what "sign" printed. Its signature is not checked yet. */
bool decision_from_signed(const json_t *proposal, const json_t *signed_elsewhere, json_t **approval,
                          struct error *error);

/* Stores a rejection in the open batch. */
bool decision_reject(struct ledger *ledger, const json_t *proposal, const json_t *approval,
                     struct error *error);
