/*
 * The two proofs of an approval: a person's "key", whose signature ssh-keygen -Y makes and checks;
 * and a "press", which the node countersigns. Neither's signature can pass for the other's.
 */
#pragma once

#include "base/clock.h"
#include "config/config.h"

#include <jansson.h>

#define SIGNATURE_NAMESPACE "hookline"
#define COUNTERSIGNATURE_NAMESPACE "hookline-press"
#define SIGNATURE_LIFE (15 * MINUTE)

/* Signs a statement of the proposal's digest, an expiry and a nonce; sets those in the approval. */
bool signature_make(json_t *approval, const json_t *proposal, const char *key, struct error *error);

/* The same by the node, for an approval that names a press. Its time runs from the press. */
bool signature_countersign(json_t *approval, const json_t *proposal, const json_t *press,
                           const char *state_folder, struct error *error);

/*
 * Checks that the approval's signature is on this proposal and in time; and either by a key among
 * the signers, whose actor and key it sets in the approval, or by the node for an actor whose press
 * may approve. Fails with EX_NOPERM.
 */
bool signature_check(json_t *approval, const json_t *proposal, const struct config *config,
                     struct error *error);
