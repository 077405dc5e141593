/* Which paths a sandbox may read, and which it must not. */
#pragma once

#include "sandbox/sandbox.h"

enum standing {
    PLACE_READABLE,
    PLACE_UNLISTED, /* "read" would open it. */
    PLACE_GUARDED,  /* It may hold keys, so "read" must name it: a folder above will not do. */
    PLACE_HIDDEN,
};

/* Fills the sandbox's readable, named, hidden and guarded. */
void places_choose(struct sandbox *sandbox, const struct sandbox_plan *plan);

/* Then fills its writable. Fails with EX_CONFIG if one would reach what is closed or kept. */
bool places_choose_writable(struct sandbox *sandbox, const struct sandbox_plan *plan,
                            struct error *error);

/* What Landlock makes of a resolved path. The file's own permissions apply as well. */
enum standing places_standing(const struct sandbox *sandbox, const char *path);

/* Resolves links in as much of the path as exists. The caller frees the result. */
char *places_resolve(const char *path);

/* Adds, resolved, what matches a pattern (with braces) under a folder whose name is no pattern. */
void places_add_matches(struct list *paths, const char *folder, const char *pattern);

/* Whether the path is one of the folders or lies under one. */
bool places_within(const char *path, const struct list *folders);
