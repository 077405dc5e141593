/* What an investigation may read: the configuration's part in the sandbox. */
#pragma once

#include "config/config.h"
#include "sandbox/sandbox.h"

/* Opens "[probe] read", and hides the state folder, the configuration and the secrets it names. */
bool reach_build_sandbox(struct sandbox *sandbox, const struct config *config, struct error *error);

int64_t reach_command_timeout(const struct config *config);

/*
 * Adds the readable parts of a folder, on its own file system. Returns whether that is all of it.
 */
bool reach_parts_of(const struct sandbox *sandbox, const char *folder, struct list *parts);
