/*
 * Walks the chain, in constant memory, and works out again all that was stored about each record.
 */
#pragma once

#include "ledger/sql.h"
#include "record/record.h"

struct verification {
    int64_t records;
    int64_t faults;
    struct digest head;
    int64_t pruned;
    struct id pruned_before; /* The latest time that any of those was pruned up to. */
};

/* Calls report for each fault; id is "" for a record that is gone. Fails only if it cannot read. */
bool verify_chain(struct ledger *ledger,
                  void (*report)(int64_t position, const char *id, const char *fault),
                  struct verification *result, struct error *error);

/* The start of a query for all that is stored about records, and its columns. */
#define SELECT_ENTRIES                                                                             \
    "SELECT position, id, kind, at, episode, cause, fed, digest, link, line," /* A blob, or text   \
                                                                                 that goes on past \
                                                                                 a NUL, would read \
                                                                                 the same here and \
                                                                                 elude a search.   \
                                                                               */                  \
    " typeof(id) || typeof(kind) || typeof(at) || typeof(fed) = 'texttexttextinteger'"             \
    " AND typeof(coalesce(episode, '')) || typeof(coalesce(cause, '')) = 'texttext'"               \
    " AND NOT instr(CAST(id || kind || at || coalesce(episode, '') || coalesce(cause, '')"         \
    " AS BLOB), x'00') FROM records LEFT JOIN contents USING (position)"

enum entry_column {
    ENTRY_POSITION,
    ENTRY_ID,
    ENTRY_KIND,
    ENTRY_AT,
    ENTRY_EPISODE,
    ENTRY_CAUSE,
    ENTRY_FED,
    ENTRY_DIGEST,
    ENTRY_LINK,
    ENTRY_LINE,
    ENTRY_WELL_TYPED
};

/* Checks such a row against its line. Returns NULL, or what is wrong, and may then correct id. */
const char *verify_entry(const struct rows *rows, struct scanner *scanner, struct id *id);
