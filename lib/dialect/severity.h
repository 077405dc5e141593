/* The words that senders use for a level. */
#pragma once

#include "record/level.h"

#include <stdbool.h>

/*
 * Takes "CRIT", "Sev-1", "P2 (major)" and the like. Returns false for a word that it does not know.
 */
bool severity_read(const char *text, enum level *level);

/* Whether a label or member of this name holds a level, and so is no part of a fingerprint. */
bool severity_is_key(const char *name);
