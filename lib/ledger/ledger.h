/*
 * The ledger: one SQLite file in WAL mode. This header opens it and takes turns at writing; store.h
 * keeps records in it, and sql.h serves the subjects that keep tables of their own there.
 * A handle belongs to one thread, and does not survive fork.
 */
#pragma once

#include "base/clock.h"
#include "base/digest.h"

struct ledger;

#define AUTO_LEDGER AUTO(ledger_close) struct ledger

enum ledger_mode {
    LEDGER_CREATE,
    LEDGER_EXISTING, /* Fails with EX_NOINPUT rather than create one. */
};

/* How long a program waits for a locked ledger before it fails with EX_TEMPFAIL. */
#define LEDGER_PATIENCE (60 * SECOND)

bool ledger_open(struct ledger **ledger, const char *folder, enum ledger_mode mode,
                 int64_t patience, struct error *error);

/* Rolls back whatever is not committed. */
void ledger_close(struct ledger **ledger);

const char *ledger_folder(const struct ledger *ledger);

/*
 * Waits for the turn to write, unless we have it. Every write does this by itself; call it before a
 * read on which a write depends. Until the commit, do nothing that can block.
 */
bool ledger_begin(struct ledger *ledger, struct error *error);

/* What is committed survives any process's death. Does nothing if nothing was begun. */
bool ledger_commit(struct ledger *ledger, struct error *error);
void ledger_rollback(struct ledger *ledger);

/*
 * Makes what is committed survive a power cut too. The turn is not held meanwhile, so a slow disk
 * delays no other writer, and one sync serves all who committed before it.
 */
bool ledger_sync(struct ledger *ledger, struct error *error);

/*
 * A subject's tables. Migration N takes them from version N to N + 1; a released one never changes.
 */
struct schema {
    const char *subject;
    const char *const *migrations;
    size_t count;
};

/* Brings a subject's tables up to date. Fails if a newer release has written them. */
bool ledger_require(struct ledger *ledger, const struct schema *schema, struct error *error);
