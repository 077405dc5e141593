/* What an investigation may read: the configuration's part in the sandbox. */
#pragma once

#include "config/config.h"
#include "sandbox/sandbox.h"

/* Opens "[probe] read", and hides the state folder, the configuration and the secrets it names. */
bool reach_plan_sandbox(struct sandbox *sandbox, const struct config *config, struct error *error);

int64_t reach_command_timeout(const struct config *config);

/*
 * Adds the readable parts of a folder, on its own file system. Returns whether that is all of it.
 */
bool reach_parts_of(const struct sandbox *sandbox, const char *folder, struct list *parts);

/* The readable paths, for a person. The caller frees the result. */
char *reach_readable(const struct sandbox *sandbox, const char *separator);

/* One short paragraph for a prompt: what can be read, as whom, the openings, and the scratch. */
void reach_describe(const struct sandbox *sandbox, struct buffer *out);

/*
 * Given a command's stderr, the group or setting that would open what it was denied, as a sentence;
 * NULL if nothing was denied. The caller frees it.
 */
char *reach_advice(const struct sandbox *sandbox, const char *errors);

/* The same for one path. Never NULL. */
char *reach_advice_on(const struct sandbox *sandbox, const char *path);

/* "hook-probe exec": runs one command for a person. A failure's status is the command's own. */
bool reach_exec(const struct config *config, char *const *argv, struct error *error);
