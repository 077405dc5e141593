/*
 * The two proofs of an approval: a person's "key", whose signature ssh-keygen -Y makes and checks;
 * and a "press", which the node countersigns. Neither's signature can pass for the other's.
 * Every check fails with EX_NOPERM.
 */
#pragma once

#include "base/clock.h"
#include "config/config.h"

#include <jansson.h>

#define SIGNATURE_NAMESPACE "hookline"
#define COUNTERSIGNATURE_NAMESPACE "hookline-press"
#define SIGNATURE_LIFE (15 * MINUTE) /* Unless it is configured. */

/* How long an approval may last under a configuration. */
int64_t signature_life(const struct config *config);

/* Sets the statement that the approval's proof must cover, from its fields and the steps. */
bool signature_state(json_t *approval, const json_t *proposal, struct error *error);

/* Signs a statement of the proposal's digest, an expiry and a nonce; sets those in the approval. */
bool signature_make(json_t *approval, const json_t *proposal, const char *key, int64_t life,
                    struct error *error);

/* The same by the node, for an approval that names a press. Its time runs from the press. */
bool signature_countersign(json_t *approval, const json_t *proposal, const json_t *press,
                           const struct config *config, struct error *error);

/* It has not expired, and will not outlast the configured life. */
bool signature_check_time(const json_t *approval, const struct config *config, struct error *error);

/* A key among the signers signed this proposal. Sets its statement, actor, key and signers. */
bool signature_check_key(json_t *approval, const json_t *proposal, const struct config *config,
                         struct error *error);

/* The node with that public key countersigned it. Sets the approval's statement. */
bool signature_check_node(json_t *approval, const json_t *proposal, const char *public_key,
                          struct error *error);

/* The node's own check: the time; then the key, or our countersignature on a press that counts. */
bool signature_check(json_t *approval, const json_t *proposal, const struct config *config,
                     struct error *error);
