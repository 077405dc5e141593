/* A story, for a page. See board.h for what all of lib/view has in common. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Takes any id or a unique beginning of one, and fails as query_resolve does.
 *
 * {kind: "story", id (in full), at,
 *  episode: the ROW of board.h, or null if the id touches no episode, or several,
 *  entries: [{record: as stored, told: its headline and any further lines,
 *             bytes: [{name: "body", "output"..., text}]: what came in or went out with it}],
 *  left_out: how many restatements, receipts and the like a long story goes without}
 */
bool view_story(struct ledger *ledger, const struct config *config, const char *typed,
                json_t **story, struct error *error);
