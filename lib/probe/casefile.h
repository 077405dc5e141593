/* Case files: finished investigations, to be found again by their words. */
#pragma once

#include "base/buffer.h"
#include "ledger/ledger.h"

#include <jansson.h>

bool casefile_prepare(struct ledger *ledger, struct error *error);

/* Files a report that is stored, in the open batch. */
bool casefile_add(struct ledger *ledger, const json_t *report, struct error *error);

/* Adds a paragraph for each of the few cases that best match any prose. */
bool casefile_search(struct ledger *ledger, const char *words, struct buffer *out,
                     struct error *error);
