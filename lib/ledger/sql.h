/*
 * Statements on the ledger. The text of one is a constant: it is prepared once, and known by its
 * address. Values are only ever bound, as types says, a letter for each:
 *   t  const char *, or NULL        i  int64_t
 *   s  const char *, size_t (text)  b  const void *, size_t (a blob)
 * They are not copied, so they must outlive the rows.
 */
#pragma once

#include "ledger/ledger.h"

struct rows {
    struct ledger *ledger;
    struct sqlite3_stmt *statement;
    bool failed;
};

#define AUTO_ROWS AUTO(rows_release) struct rows

/* Runs a statement that changes something, after waiting for the turn. */
bool sql_write(struct ledger *ledger, struct error *error, const char *text, const char *types,
               ...);

/* How many rows the last sql_write changed. */
int sql_changes(const struct ledger *ledger);

/* The rowid of the last row inserted. */
int64_t sql_last_row(const struct ledger *ledger);

/*
 * A failure looks like no more rows, until rows_end reports it. Open rows pin a snapshot: end them
 * before anything that can block, and before a write that must wait for the turn.
 */
struct rows sql_query(struct ledger *ledger, const char *text, const char *types, ...);
bool rows_next(struct rows *rows);
bool rows_end(struct rows *rows, struct error *error);
void rows_release(struct rows *rows);

/* Columns count from 0. Text and bytes live until the next row; NULL reads as "" or 0. */
int64_t rows_integer(const struct rows *rows, int column);
const char *rows_text(const struct rows *rows, int column);
const void *rows_bytes(const struct rows *rows, int column, size_t *length);
