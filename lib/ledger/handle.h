/* Inside a ledger handle. For lib/ledger alone. */
#pragma once

#include "ledger/ledger.h"

#include <sqlite3.h>

struct prepared {
    const char *text;
    sqlite3_stmt *statement;
};

struct ledger {
    sqlite3 *database;
    char *folder;
    int64_t patience;
    int locks; /* These two are opened when first needed. */
    int bell;

    struct prepared *prepared;
    size_t prepared_count;

    bool writing;
    bool has_news; /* This transaction holds something that a feed waits for. */
    int log_pages; /* The size of the write-ahead log at our last commit. */

    /* The end of the chain, known only while we have the turn. */
    bool head_known;
    int64_t head;
    struct digest head_link;
};

/* Turns SQLite's last failure into an error, and returns false. */
bool ledger_failure(const struct ledger *ledger, struct error *error);

/* The locks file, or -1. */
int ledger_locks(struct ledger *ledger, struct error *error);

/* Copies what it can of the log into the database. Not to be called in turn. */
void ledger_checkpoint(struct ledger *ledger);

/* Creates or migrates the tables of the ledger itself. In schema.c. */
bool ledger_prepare(struct ledger *ledger, struct error *error);
