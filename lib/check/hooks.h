/* The thin scripts that git runs: putting them in, taking them out, and telling how they stand. */
#pragma once

#include "check/git.h"

/* Each says on stdout what it did. config_path is absolute, or NULL. */
bool hooks_install(const struct repository *repository, const char *config_path,
                   struct error *error);

/* Hooks that other repositories share are only turned off for this one, unless everywhere. */
bool hooks_uninstall(const struct repository *repository, bool everywhere, struct error *error);

/* Why git, running the hook at that path, would not reach a hook-check; NULL if it would. */
const char *hook_fault(const char *path);
