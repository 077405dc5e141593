#include "guard/arena.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
};

void arena_release(struct arena *arena) {
    while (arena->newest != NULL) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}

void *arena_take(struct arena *arena, size_t size) {
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (arena->newest == NULL || arena->newest->size - arena->used < size) {
        const size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        struct arena_block *block = xalloc(1, sizeof *block + room);
        block->older = arena->newest;
        block->size = room;
        *arena = (struct arena){.newest = block};
    }
    arena->used += size;
    return arena->newest->bytes + arena->used - size;
}

char *arena_copy(struct arena *arena, const char *text, size_t length) {
    return memcpy(arena_take(arena, length + 1), text, length);
}
