/* A person's signature on a proposal, made and checked by ssh-keygen -Y. */
#pragma once

#include "base/clock.h"

#include <jansson.h>

#define SIGNATURE_NAMESPACE "hookline"
#define SIGNATURE_LIFE (15 * MINUTE)

/* Signs a statement of the proposal's digest, an expiry and a nonce; sets those in the approval. */
bool signature_make(json_t *approval, const json_t *proposal, const char *key, struct error *error);

/*
 * Checks that the approval's signature is on this proposal, in time, and by a key in the signers
 * file; sets the actor and the key in the approval. Fails with EX_NOPERM.
 */
bool signature_check(json_t *approval, const json_t *proposal, const char *signers,
                     struct error *error);
