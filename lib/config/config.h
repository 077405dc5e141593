/* hookline.conf: where it is, what it may hold, and where state is kept. */
#pragma once

#include "config/ini.h"

/* Where hook-post finds the door, unless "[recv] socket" says otherwise. */
#define DEFAULT_JOB_SOCKET "/run/hookline-jobs.sock"

/*
 * A job's source is this, then the user that the kernel vouched for. No [source] can be so named.
 */
#define JOB_SOURCE "job:"

/*
 * Fills an empty config from the file at path, or, if that is NULL, from the usual places, where
 * finding none is no error. Sets config->state, but does not create the folder.
 */
bool config_load(struct config *config, const char *path, struct error *error);

/*
 * The same, but it leaves out each dispensable section that is broken, and sets config->fault: a
 * slip in a rule must not stop every page. config_load does this too if $HOOK_SALVAGE is set.
 */
bool config_salvage(struct config *config, const char *path, struct error *error);

/* Where the file for the whole system is, or would be. The caller frees it. */
char *config_system_path(void);

/* Sets $HOOK_CONFIG and $HOOK_STATE, so that the programs we start see what we saw. */
void config_export(const struct config *config);
