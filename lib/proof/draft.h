/* A private folder beside where a result will go, so that it appears whole or not at all. */
#pragma once

#include "base/memory.h"

struct draft {
    char *folder;
};

#define AUTO_DRAFT AUTO(draft_discard) struct draft

/* Fails if something is at destination already. */
bool draft_begin(struct draft *draft, const char *destination, struct error *error);

/* Syncs a file or a folder of the draft, or the draft itself, and moves it, replacing nothing. */
bool draft_publish(const char *path, const char *destination, struct error *error);

/* Removes whatever was not moved out. */
void draft_discard(struct draft *draft);
