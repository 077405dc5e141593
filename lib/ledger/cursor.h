/* Cursors: how far the feed of that name has been carried through to the end of a pipeline. */
#pragma once

#include "ledger/ledger.h"
#include "record/record.h"

/* The cursor of hook-run, and the claim that whoever feeds a cursor holds under its name. */
#define RUN_CURSOR "run"
#define FEED_CLAIM "feed"

/* 0 for a new one, and for one whose place in the chain is gone: to feed too much is safe. */
bool cursor_read(struct ledger *ledger, const char *name, int64_t *position, struct error *error);

/* Fails if a run with no configuration ("") would take cards that a configured one should send. */
bool cursor_check_owner(struct ledger *ledger, const char *name, const char *config,
                        struct error *error);

enum mark_type { MARK_CAUGHT_UP, MARK_BEHIND, MARK_LAST };

/* Adds a mark's line. With no cursor (NULL) it will move nothing. */
bool cursor_add_mark(struct ledger *ledger, struct buffer *out, const char *name, int64_t position,
                     enum mark_type type, struct error *error);

/* Moves the cursor that a mark names forward, never back, and only if the mark is this ledger's. */
bool cursor_follow_mark(struct ledger *ledger, const struct record *mark, const char *config,
                        struct error *error);
