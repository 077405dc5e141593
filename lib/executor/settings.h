/* executor.conf: the executor's own rules, which whoever calls it cannot choose or change. */
#pragma once

#include "config/config.h"

/*
 * Forgets the whole environment and any stopped clock, then reads the file at path, or the usual
 * one if that is NULL, and makes the state folder. Fails with EX_CONFIG if anyone but root and our
 * own user could change the file, the signers or the state.
 */
bool executor_settings_load(struct config *config, const char *path, struct error *error);

/* Adds the names that steps may call this host by. */
void executor_names(const struct config *config, struct list *names);
