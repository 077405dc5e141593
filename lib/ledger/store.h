/*
 * Records in the ledger: append-only, each id once, each chained to the one before.
 *   digest = BLAKE2b-256(line)
 *   link   = BLAKE2b-256(previous link || position as 8 big-endian bytes || digest)
 * Before the first record, the previous link is 32 zero bytes.
 */
#pragma once

#include "ledger/ledger.h"
#include "record/record.h"

/* Each appends, in the open batch, unless the id is stored already. */
bool store_record(struct ledger *ledger, const struct record *record, struct error *error);
bool store_line(struct ledger *ledger, const char *line, size_t length, struct error *error);
bool store_tree(struct ledger *ledger, const json_t *record, struct error *error);

/* Where a record stands in the chain, from 1; 0 if it is not stored. */
bool store_position(struct ledger *ledger, const char *id, int64_t *position, struct error *error);

/* Whether it is in the chain, and its body is gone. */
bool store_is_pruned(struct ledger *ledger, const char *id, bool *pruned, struct error *error);

/* Adds the stored line of the record with that id and kind, or nothing if there is none. */
bool store_load_line(struct ledger *ledger, const char *kind, const char *id, struct buffer *line,
                     struct error *error);

/* The same as a new reference, or NULL. */
bool store_load(struct ledger *ledger, const char *kind, const char *id, json_t **record,
                struct error *error);

/* The position of the last record; 0 in an empty ledger. */
bool store_head(struct ledger *ledger, int64_t *position, struct error *error);

/* What is kept beside a line to find it by, which verifying works out again. */
struct store_index {
    struct id at;
    struct id episode;
    struct id cause;
    bool fed; /* It needs the pipeline. */
};

struct store_index store_index_of(const struct record *record);
struct digest store_link(struct digest previous, int64_t position, struct digest digest);
