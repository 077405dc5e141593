/* Whether the repository's own .gitignore files keep some paths out. */
#pragma once

#include "check/git.h"

/*
 * Adds to missing each path that they do not: a user's own list of ignores protects nobody else.
 * The staged files are asked, by way of a folder that this makes; or, if that is NULL, the work
 * tree's.
 */
bool ignores_missing(const struct repository *repository, const char *folder,
                     const struct list *paths, struct list *missing, struct error *error);
