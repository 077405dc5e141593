/*
 * A private folder that lasts for one command. Its maker holds a lock on it, so one that is found
 * unlocked was left by a process that was killed, and the next to come removes it. Call these as
 * the sandbox's user, never with root's rights over files.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct scratch {
    char path[PATH_MAX];
    int folder;
};

/* Tries /dev/shm first, since a full disk is what is often being investigated. Sets errno. */
bool scratch_make(struct scratch *scratch);
bool scratch_make_in(struct scratch *scratch, const char *base);

/* The bytes that it takes up; INT64_MAX if it has too many entries, or hides some. */
int64_t scratch_measure(const struct scratch *scratch);

/* Whatever used it must have ended. */
void scratch_remove(struct scratch *scratch);

/* Removes the abandoned ones beside it. */
void scratch_sweep(const struct scratch *scratch);
