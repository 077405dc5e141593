/* Paths that need not exist, and may hold wildcards and holes. */
#pragma once

#include <stdbool.h>

/*
 * The path as seen from a folder, with no ".", ".." or spare slash. One that starts with a hole
 * stays unanchored. The caller frees it.
 */
char *path_tidy(const char *folder, const char *path);

/* Where it really leads: links are followed as far as it exists. The caller frees it. */
char *path_real(const char *folder, const char *path);

/* Whether its last parts are, or as wildcards could be, those of ending: ".git/config". */
bool path_ends_like(const char *path, const char *ending);

/* The same for any run of its parts. */
bool path_passes_through(const char *path, const char *parts);

/* The nearest folder, from this one up, that has an entry of that name; NULL or to be freed. */
char *path_nearest_with(const char *folder, const char *name);
