/* Case files: finished investigations, to be found again by their condition or by their words. */
#pragma once

#include "base/buffer.h"
#include "ledger/ledger.h"

#include <jansson.h>

bool casefile_prepare(struct ledger *ledger, struct error *error);

/* Files a report that is stored, in the open batch, unless it is a rehearsal's or a role's. */
bool casefile_add(struct ledger *ledger, const json_t *report, struct error *error);

/*
 * A "case" record is a report in brief, with what came of it: ruling and ruling_inferred, and fix,
 * fix_held and fix_provisional. Leaves a new reference.
 */
bool casefile_describe(struct ledger *ledger, const json_t *report, json_t **described,
                       struct error *error);

/* Appends the cases that best match any prose. */
bool casefile_find(struct ledger *ledger, const char *words, int64_t most, json_t *cases,
                   struct error *error);

/* Appends earlier cases of the event's condition, then of its rule; "same" says which. */
bool casefile_precedents(struct ledger *ledger, const json_t *event, int64_t most, json_t *cases,
                         struct error *error);

/* When a model last reported on the event's condition; 0 if never. */
bool casefile_last_by_model(struct ledger *ledger, const json_t *event, int64_t *time,
                            struct error *error);

/* Adds a case as a paragraph that is safe to print. */
void casefile_tell(struct buffer *out, const json_t *described);

/* Adds a sentence on a case's fix, if it had one that was run. */
void casefile_tell_fix(struct buffer *out, const json_t *described);

/* Finds a few, and tells them. */
bool casefile_search(struct ledger *ledger, const char *words, struct buffer *out,
                     struct error *error);
