/* Cursors: how far the feed of that name has been carried through to the end of a pipeline. */
#pragma once

#include "ledger/ledger.h"
#include "record/record.h"

/* The cursor of hook-run, and the claim that whoever feeds a cursor holds under its name. */
#define RUN_CURSOR "run"
#define FEED_CLAIM "feed"

bool cursor_read(struct ledger *ledger, const char *name, int64_t *position, struct error *error);

/* Adds a mark's line. With no cursor (NULL) it will move nothing. last says that no more follow. */
bool cursor_add_mark(struct ledger *ledger, struct buffer *out, const char *name, int64_t position,
                     bool last, struct error *error);

/* Moves the cursor that a mark names forward, never back, and only if the mark is this ledger's. */
bool cursor_follow_mark(struct ledger *ledger, const struct record *mark, struct error *error);
