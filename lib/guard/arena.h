/* Many small allocations that end together. {0} is an empty arena. */
#pragma once

#include "base/memory.h"

struct arena {
    struct arena_block *newest;
    size_t used;
};

#define AUTO_ARENA AUTO(arena_release) struct arena

void arena_release(struct arena *arena);

/* Zeroed, and aligned for pointers. */
void *arena_take(struct arena *arena, size_t size) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
