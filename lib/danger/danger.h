/*
 * The danger-only posture: everything passes but what is known to destroy, to get round Git's
 * hooks, or to change the guard itself. See hookline-policy(5).
 */
#pragma once

#include "config/ini.h"

struct danger {
    const struct config *config;
    const char *root;  /* The repository, or else the folder, that the agent works in. */
    const char *class; /* After a refusal, its name: "force-push". */
};

/* Each fails with a reason that says what to do instead. */
bool danger_passes_command(struct danger *danger, const char *command, const char *folder,
                           struct error *error);
bool danger_passes_edit(struct danger *danger, const char *path, const char *folder,
                        struct error *error);
