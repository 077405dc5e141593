/* Verifying an export, with no ledger and no secret. For lib/proof alone. */
#pragma once

#include "proof/exhibit.h"
#include "proof/verbs.h"
#include "proof/witness.h"

/* With no key among the witnesses', it goes by the one in the folder, and says so. */
bool inspect_and_print(const char *folder, const struct proof_order *order,
                       struct witnesses *witnesses, struct error *error);

/* The same for one that this node has just made. */
bool inspect_fresh(const char *folder, const struct proof_order *order, const struct node_key *key,
                   struct error *error);

/*
 * In signatures.c: tells a fault for each signature that is not sound, and each fix that ran other
 * than as signed. own_signers is the text of the auditor's list, or NULL. Appends each signature
 * that holds to confirmed. Fails only if it cannot look.
 */
bool inspect_signatures(const struct exhibit *exhibit, const struct witnesses *witnesses,
                        const char *own_signers, struct teller *teller, json_t *confirmed,
                        struct error *error);
