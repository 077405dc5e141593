/*
 * Walks the chain, in constant memory, and works out again all that was stored about each record.
 */
#pragma once

#include "ledger/sql.h"
#include "record/record.h"

/*
 * The chain after so many records. The head covers their lines, but a pruned record has none to
 * say what it was, so index covers what is kept beside each: see verify_describe.
 */
struct chain_point {
    int64_t position;
    struct digest head;
    struct digest index;
};

/* It is a fault if a record from such a time on was pruned; 0 makes no such rule. */
struct kept_since {
    int64_t all;
    int64_t fixes;
};

struct verify_order {
    /* Gets each fault; id is "" for a record that is gone. */
    void (*report)(void *context, int64_t position, const char *id, const char *fault);
    /* Gets the chain's start, and then the point after each record. It must not block. */
    void (*pass)(void *context, const struct chain_point *point);
    void *context;
    bool sums_index; /* Otherwise a point's index is left as zeros. */
    struct kept_since kept_since;
};

struct verification {
    int64_t records;
    int64_t faults;
    struct chain_point end;
    int64_t pruned;
    struct id pruned_before; /* The latest time that any of those was pruned up to, */
    struct id pruned_newest; /* the time of the newest of them, */
    json_t *pruned_kinds;    /* and how many there are of each kind. */
};

#define AUTO_VERIFICATION AUTO(verification_release) struct verification

void verification_release(struct verification *result);

/* Fails only if it cannot read. */
bool verify_chain(struct ledger *ledger, const struct verify_order *order,
                  struct verification *result, struct error *error);

/*
 * The start of a query for all that is stored about records, and its columns. Types are checked
 * since a blob, or text that goes on past a NUL, would read the same here and elude a search.
 */
#define SELECT_ENTRIES                                                                             \
    "SELECT position, id, kind, at, episode, cause, fed, digest, link, line,"                      \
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

/* Replaces line with such a row as JSON: [position, id, kind, at, episode, cause, fed, digest]. */
void verify_describe(const struct rows *rows, struct buffer *line);

/* The index after a record: the hash of the one before it, and then of the hash of that line. */
struct digest verify_next_index(struct digest previous, const char *line, size_t length);

/* A column that holds a digest; zeros if it does not. */
struct digest verify_digest_in(const struct rows *rows, enum entry_column column);
