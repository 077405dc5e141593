/* A story, for a page. See board.h for what all of lib/view has in common. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/id.h"

#include <jansson.h>

/*
 * Takes any id or a unique beginning of one, and fails as query_resolve does.
 *
 * {kind: "story", id (in full), at,
 *  episode: the ROW of board.h, or null if the id touches no episode, or several,
 *  entries: [{record: as stored, told: its headline and any further lines,
 *             bytes: [{name: "body", "output"..., text}]: what came in or went out with it}],
 *  left_out: how many records a long story goes without, not counting their receipts}
 */
bool view_story(struct ledger *ledger, const struct config *config, const char *typed,
                json_t **story, struct error *error);

/* The same resolving, which also knows the ids of cards, and of runs that have no report yet. */
bool trace_resolve(struct ledger *ledger, const char *typed, struct id *id, struct error *error);

/*
 * Appends the positions of a story, in order: those of query_story_ends, with the digests that
 * its cards went in and the report of a burst that it was part of. Leaves its one episode, or the
 * empty id.
 */
bool trace_positions(struct ledger *ledger, const char *id, int64_t ends, json_t *positions,
                     struct id *episode, struct error *error);

/* A record's "bytes", as a new array. What is not UTF-8 stays in base64, and its name says so. */
json_t *trace_bytes(const json_t *record);
