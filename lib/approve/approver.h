/* [approver NAME]: which accounts and signers are one person, and may approve with a press. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/* The name of the approver whose "actor" list has it, or NULL. */
const char *approver_of_actor(const struct config *config, const char *actor);

/* The name of the approver who has that name or lists it as a "signer", or NULL. */
const char *approver_of_signer(const struct config *config, const char *principal);

/* Fails with EX_NOPERM unless the actor is mapped, and no rule demands a key for the proposal. */
bool approver_check_press(const struct config *config, const json_t *proposal, const char *actor,
                          struct error *error);
