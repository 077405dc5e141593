/* A tally is a JSON object of counts. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Counts one more. Once a tally is large, it takes no new keys. */
void tally_add(json_t *tally, const char *key);

/* Removes the greatest count, and returns its key for the caller to free; NULL if none is left. */
char *tally_take(json_t *tally, int64_t *count);
