/* A repository's .hookline/check.conf: its groups, and which files each is for. */
#pragma once

#include "config/ini.h"

#define CHECKLIST_PATH ".hookline/check.conf"
#define GIT_HOOKS "pre-commit pre-merge-commit commit-msg pre-push"

/*
 * Fills an empty config from the work tree's file, or else the staged one, which a sparse checkout
 * leaves out. With neither, or with no group in it, there are groups of the usual checks.
 */
bool checklist_load(struct config *checklist, const char *root, struct error *error);

bool group_runs_on(const struct config_section *group, const char *hook);
bool group_has(const struct config_section *group, const char *key);
int64_t group_timeout(const struct config_section *group);

/* In bytes: what max-size says, or the usual limit. */
int64_t group_max_size(const struct config_section *group);

/* Whether a path from the top fits any of the patterns, which are much like those of .gitignore. */
bool globs_fit(const struct list *patterns, const char *path);
