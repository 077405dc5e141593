/*
 * What a subject tells pruning about its tables, as SQL. It is plain data, so that hook-ledger
 * links none of the subject's code. A subject's list is in its retention.c, and ends in an empty
 * row.
 */
#pragma once

struct retention {
    const char *tables; /* With spaces between. The row is passed over unless they all exist. */

    /* Either: selects the episodes and the ids of records that must stay, and says what they are.
     */
    const char *holds;
    const char *reason;

    /* Or: what RETENTION_TRIM makes. */
    const char *find;
    const char *trim;
};

/*
 * Deletes, a key at a time, the rows of a table for which a condition holds. In it, "it" is the
 * row. There and in holds, ?1 is the time before which things go, in milliseconds. In holds,
 * ?2 is the same for fixes.
 */
#define RETENTION_TRIM(table, key, condition)                                                      \
    .tables = #table,                                                                              \
    .find = "SELECT DISTINCT " #key " FROM " #table " AS it WHERE " #key " > ?2 AND (" condition   \
            ") ORDER BY 1 LIMIT 200",                                                              \
    .trim = "DELETE FROM " #table " AS it WHERE " #key " = ?2 AND (" condition ")"

/* Conditions: that a record has been pruned, and that nothing is left of those in a selection. */
#define RECORD_IS_PRUNED(id)                                                                       \
    "EXISTS (SELECT 1 FROM records LEFT JOIN contents USING (position) WHERE records.id = " id     \
    " AND contents.position IS NULL)"
#define NO_RECORD_IS_LEFT(where)                                                                   \
    "NOT EXISTS (SELECT 1 FROM records CROSS JOIN contents USING (position) WHERE " where ")"

/* ?1 and ?2 as records write a time. */
#define RETENTION_TIME "strftime('%Y-%m-%dT%H:%M:%SZ', ?1 / 1000, 'unixepoch')"
#define RETENTION_FIX_TIME "strftime('%Y-%m-%dT%H:%M:%SZ', ?2 / 1000, 'unixepoch')"
