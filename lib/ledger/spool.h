/*
 * Records from programs that cannot wait for SQLite: they append to a file in the state folder,
 * and the ledger takes it in later, each record once.
 */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* Appends a record, which the caller has redacted. Makes the state folder if need be. */
bool spool_add(const char *folder, const json_t *record, struct error *error);

/*
 * Stores and commits all that is spooled in the folder, making the ledger if there is something to
 * store. Call it before reading records that may have come this way.
 */
bool spool_take_in(const char *folder, struct error *error);

/* The same for a program whose own work goes on regardless: a failure is a line on stderr. */
bool spool_catch_up(const char *folder);
