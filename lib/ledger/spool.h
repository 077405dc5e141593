/*
 * Records from programs that cannot wait for SQLite: they append to a file in the state folder,
 * and the ledger takes it in later, each record once.
 */
#pragma once

#include "ledger/query.h"

#include <jansson.h>

/* Appends a record, which the caller has redacted. Makes the state folder if need be. */
bool spool_add(const char *folder, const json_t *record, struct error *error);

/*
 * Visits the spooled lines that hold a text, oldest first, and waits for nobody. A line may be cut
 * short, or be in the ledger by now as well.
 */
void spool_peek(const char *folder, const char *text, line_visitor *visit, void *context);

/*
 * Stores and commits all that is spooled in the folder, making the ledger if there is something to
 * store. Call it before reading records that may have come this way.
 */
bool spool_take_in(const char *folder, struct error *error);

/* The same for a program whose own work goes on regardless: a failure is a line on stderr. */
bool spool_catch_up(const char *folder);

/* The same for a server: if another is at it, or the ledger stays busy, it is left for later. */
void spool_try(const char *folder, int64_t patience);
