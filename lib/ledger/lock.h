/*
 * Kernel locks. Each is one byte of the empty file "locks", held through an open file description:
 * the kernel frees it when its holder dies, however that happens, and nothing is left to clean up.
 */
#pragma once

#include "base/memory.h"

#include <stdint.h>

/* The right to do one piece of work. Work whose claim is free is not being done by anyone. */
struct claim {
    int file; /* Negative when it is not held. */
};

#define CLAIM_NONE ((struct claim){.file = -1})
#define AUTO_CLAIM AUTO(claim_release) struct claim

/* Never waits. Succeeds without holding the claim if another holds it. */
bool claim_try(struct claim *claim, const char *folder, const char *purpose, const char *name,
               struct error *error);

static inline bool claim_held(const struct claim *claim) {
    return claim->file >= 0;
}

void claim_release(struct claim *claim);

/* Looks without taking, through an open locks file, so that looking makes nobody's try fail. */
bool claim_is_taken(int locks, const char *purpose, const char *name);

/*
 * The writers' queue, through an open locks file. A writer must pass a gate to wait for the turn,
 * so one that has just had its turn cannot take the next from one that is waiting.
 * Returns false if patience runs out first.
 */
bool turn_take(int locks, int64_t patience);
void turn_give(int locks);
