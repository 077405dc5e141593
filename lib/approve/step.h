/* Running one step on this host, as the node and the executor both do. */
#pragma once

#include "config/config.h"
#include "ledger/node.h"

#include <jansson.h>
#include <pwd.h>

/* Half a fix is worse than a whole one: from now on, no hang-up, interrupt or SIGTERM ends us. */
void step_see_through(void);

/*
 * Runs the step's argv under the rule that allows it, and sets its state, user and result. The user
 * is ours if NULL; only root can give another.
 */
void step_run(json_t *step, const struct config_section *rule, const struct passwd *user);

/*
 * A voucher is a host's signed word that a step succeeded there. It lets the executor of a later
 * step know that nothing was skipped, without trusting the node that carries it.
 */
#define VOUCHER_NAMESPACE "hookline-step"

/* What is signed, for the step at a place from 0. The caller frees it. */
char *step_voucher_statement(const json_t *proposal, const char *nonce, size_t place);

/* The voucher for a step that has been run, or NULL unless it succeeded. The caller frees it. */
char *step_vouch(const struct node_key *key, const json_t *proposal, const char *nonce,
                 size_t place, const json_t *step);
