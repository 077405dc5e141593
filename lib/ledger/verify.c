#include "ledger/verify.h"

#include "base/text.h"
#include "ledger/pruned.h"
#include "ledger/store.h"

/* Read in pieces, so that a long walk does not keep the write-ahead log from being reused. */
enum { BATCH_RECORDS = 2000 };

struct walk {
    void (*report)(int64_t position, const char *id, const char *fault);
    struct verification *result;
    struct scanner scanner;
    int64_t position;
    struct id previous;
    struct pruned_memo memo;
};

static void report(struct walk *walk, int64_t position, const char *id, const char *fault) {
    walk->result->faults++;
    walk->report(position, id, fault);
}

static struct digest digest_in(const struct rows *rows, enum entry_column column) {
    struct digest digest = {0};
    size_t length;
    const void *bytes = rows_bytes(rows, column, &length);
    if (length == DIGEST_SIZE)
        memcpy(digest.bytes, bytes, DIGEST_SIZE);
    return digest;
}

static bool same_digest(struct digest left, struct digest right) {
    return memcmp(left.bytes, right.bytes, DIGEST_SIZE) == 0;
}

const char *verify_entry(const struct rows *rows, struct scanner *scanner, struct id *id) {
    size_t length;
    const char *line = rows_bytes(rows, ENTRY_LINE, &length);
    struct record record;
    if (!same_digest(digest_of(line, length), digest_in(rows, ENTRY_DIGEST)) ||
        record_read(&record, scanner, line, length) != NULL)
        return "its contents were changed";
    const struct store_index index = store_index_of(&record);
    const bool indexed = rows_integer(rows, ENTRY_WELL_TYPED) != 0 &&
                         text_is(rows_text(rows, ENTRY_ID), record.id.text) &&
                         text_is(rows_text(rows, ENTRY_KIND), record.kind) &&
                         text_is(rows_text(rows, ENTRY_AT), index.at.text) &&
                         text_is(rows_text(rows, ENTRY_EPISODE), index.episode.text) &&
                         text_is(rows_text(rows, ENTRY_CAUSE), index.cause.text) &&
                         rows_integer(rows, ENTRY_FED) == index.fed;
    if (indexed)
        return NULL;
    *id = record.id; /* The line is sound, so its id is the true one. */
    return "its entry in the index was changed";
}

static bool check_contents(struct walk *walk, const struct rows *rows, const char **fault,
                           struct error *error) {
    struct verification *result = walk->result;
    size_t length;
    rows_bytes(rows, ENTRY_LINE, &length);
    if (length > 0) {
        *fault = verify_entry(rows, &walk->scanner, &walk->previous);
        return true;
    }
    if (!pruned_account(rows->ledger, &walk->memo, rows_integer(rows, ENTRY_POSITION),
                        rows_text(rows, ENTRY_AT), fault, error))
        return false;
    const char *before = field_text(walk->memo.record, "before");
    result->pruned += *fault == NULL;
    if (*fault == NULL && strcmp(before, result->pruned_before.text) > 0)
        result->pruned_before = id_from(before);
    return true;
}

/* A removed record can be named only if its line was left behind. */
static void report_gap(struct walk *walk, struct ledger *ledger, int64_t next,
                       const char *next_id) {
    const int64_t first = walk->position + 1;
    AUTO_ROWS rows = sql_query(ledger, "SELECT line FROM contents WHERE position = ?", "i", first);
    json_auto_t *left = rows_next(&rows) ? tree_parse(rows_text(&rows, 0)) : NULL;
    AUTO_FREE char *others =
        next > first + 1 ? xformat(" with the %lld after it", (long long)(next - first - 1)) : NULL;
    AUTO_FREE char *fault =
        xformat("it was removed%s, from between %s and %s", others ? others : "",
                walk->position > 0 ? walk->previous.text : "the start", next_id);
    report(walk, first, field_text(left, "id"), fault);
}

static bool check_row(struct walk *walk, const struct rows *rows, struct error *error) {
    const int64_t position = rows_integer(rows, ENTRY_POSITION);
    const bool follows = position == walk->position + 1;
    if (position > walk->position + 1 && walk->position >= 0)
        report_gap(walk, rows->ledger, position, rows_text(rows, ENTRY_ID));
    walk->previous = id_from(rows_text(rows, ENTRY_ID));
    const char *fault;
    if (!check_contents(walk, rows, &fault, error))
        return false;
    const struct digest link =
        store_link(walk->result->head, position, digest_in(rows, ENTRY_DIGEST));
    if (fault == NULL &&
        (position < 1 || (follows && !same_digest(link, digest_in(rows, ENTRY_LINK)))))
        fault =
            "it is not what the chain has there: it was moved or rewritten, or the one before was";
    if (fault != NULL)
        report(walk, position, walk->previous.text, fault);
    /* Going on from the stored link keeps one fault from tainting every record after it. */
    walk->result->head = digest_in(rows, ENTRY_LINK);
    walk->result->records++;
    walk->position = position > 0 ? position : 0;
    return true;
}

static bool check_batch(struct walk *walk, struct ledger *ledger, int64_t *after, int *count,
                        struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, SELECT_ENTRIES " WHERE position > ? ORDER BY position", "i", *after);
    for (*count = 0; *count < BATCH_RECORDS && rows_next(&rows); ++*count) {
        if (!check_row(walk, &rows, error))
            return false;
        *after = rows_integer(&rows, ENTRY_POSITION);
    }
    return rows_end(&rows, error);
}

/* A cut end shows only if it was done carelessly. */
static bool check_end(struct walk *walk, struct ledger *ledger, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT max(position) FROM contents WHERE position > (SELECT "
                               "coalesce(max(position), 0) FROM records)",
                               "");
    const int64_t last = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    if (!rows_end(&rows, error))
        return false;
    if (last > walk->position)
        report_gap(walk, ledger, last + 1, "the end");
    return true;
}

bool verify_chain(struct ledger *ledger,
                  void (*report_fault)(int64_t position, const char *id, const char *fault),
                  struct verification *result, struct error *error) {
    *result = (struct verification){0};
    struct walk walk = {.report = report_fault, .result = result};
    int64_t after = INT64_MIN;
    bool readable = true;
    for (int count = BATCH_RECORDS; readable && count == BATCH_RECORDS;)
        readable = check_batch(&walk, ledger, &after, &count, error);
    scanner_release(&walk.scanner);
    pruned_memo_release(&walk.memo);
    return readable && check_end(&walk, ledger, error);
}
