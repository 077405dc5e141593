/* Mounts that only the calling process sees. No link in any path is followed. For root. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Leaves the host's mount namespace. Nothing else here may be used unless this succeeded. */
bool mounts_make_private(void);

/* A descriptor to use as a source, or -1. */
int mounts_open(const char *path);

/* Shows source at path, as it is. */
bool mounts_bind(int source, const char *path);

/* Shows it read-only, with whatever its owner owns there appearing to be the user's. */
bool mounts_lend(int source, const char *path, uid_t user);

/* Puts an empty folder, which can be passed through but not listed, over path. */
bool mounts_cover(const char *path, dev_t *device);
