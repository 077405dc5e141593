#include "ledger/verify.h"

#include "base/text.h"
#include "ledger/pruned.h"
#include "ledger/store.h"
#include "json/emit.h"

/* Read in pieces, so that a long walk does not keep the write-ahead log from being reused. */
enum { BATCH_RECORDS = 2000 };

struct walk {
    const struct verify_order *order;
    struct verification *result;
    struct scanner scanner;
    int64_t position;
    struct id previous;
    struct pruned_memo memo;
    int64_t hasty_prune; /* The position of the last prune record that was blamed. */
    struct buffer description;
};

void verification_release(struct verification *result) {
    json_decref(result->pruned_kinds);
}

static void report(struct walk *walk, int64_t position, const char *id, const char *fault) {
    walk->result->faults++;
    walk->order->report(walk->order->context, position, id, fault);
}

struct digest verify_digest_in(const struct rows *rows, enum entry_column column) {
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
    if (!same_digest(digest_of(line, length), verify_digest_in(rows, ENTRY_DIGEST)) ||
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

void verify_describe(const struct rows *rows, struct buffer *line) {
    buffer_clear(line);
    buffer_printf(line, "[%lld", (long long)rows_integer(rows, ENTRY_POSITION));
    for (int column = ENTRY_ID; column <= ENTRY_CAUSE; column++) {
        buffer_add_byte(line, ',');
        emit_string(line, rows_text(rows, column), strlen(rows_text(rows, column)));
    }
    buffer_add_text(line, rows_integer(rows, ENTRY_FED) != 0 ? ",true,\"" : ",false,\"");
    buffer_add_text(line, digest_hex(verify_digest_in(rows, ENTRY_DIGEST)).text);
    buffer_add_text(line, "\"]");
}

struct digest verify_next_index(struct digest previous, const char *line, size_t length) {
    const struct digest pair[] = {previous, digest_of(line, length)};
    return digest_of(pair, sizeof pair);
}

static void keep_latest(struct id *latest, const char *time) {
    if (strcmp(time, latest->text) > 0)
        *latest = id_from(time);
}

/* A prune record's own times are whatever its maker chose, so a record's age is taken from now. */
static bool is_as_young(const char *at, int64_t since) {
    int64_t time;
    return since != 0 && !(time_parse(at, &time) && time < since);
}

static void note_pruned(struct walk *walk, const struct rows *rows) {
    struct verification *result = walk->result;
    const json_t *prune = walk->memo.record;
    const char *at = rows_text(rows, ENTRY_AT), *kind = rows_text(rows, ENTRY_KIND);
    const struct kept_since *kept = &walk->order->kept_since;
    const bool early =
        is_as_young(at, kept->all) ||
        (text_among(kind, "approval execution verification") && is_as_young(at, kept->fixes));
    result->pruned++;
    keep_latest(&result->pruned_before, field_text(prune, "before"));
    keep_latest(&result->pruned_newest, at);
    field_set_integer(result->pruned_kinds, kind, field_integer(result->pruned_kinds, kind) + 1);
    if (!early || walk->hasty_prune == walk->memo.position)
        return;
    walk->hasty_prune = walk->memo.position;
    AUTO_FREE char *fault =
        xformat("this %s of %s was pruned early, by %s at %s (prune record %s)", kind, at,
                field_text(prune, "actor"), field_text(prune, "at"), field_text(prune, "id"));
    report(walk, rows_integer(rows, ENTRY_POSITION), rows_text(rows, ENTRY_ID), fault);
}

static bool check_contents(struct walk *walk, const struct rows *rows, const char **fault,
                           struct error *error) {
    size_t length;
    rows_bytes(rows, ENTRY_LINE, &length);
    if (length > 0) {
        *fault = verify_entry(rows, &walk->scanner, &walk->previous);
        return true;
    }
    if (!pruned_account(rows->ledger, &walk->memo, rows_integer(rows, ENTRY_POSITION),
                        rows_text(rows, ENTRY_AT), fault, error))
        return false;
    if (*fault == NULL && rows_integer(rows, ENTRY_WELL_TYPED) == 0)
        *fault = "its entry in the index was changed";
    if (*fault == NULL)
        note_pruned(walk, rows);
    return true;
}

static void pass_point(struct walk *walk, const struct rows *rows) {
    struct chain_point *point = &walk->result->end;
    point->position = walk->position;
    if (walk->order->sums_index) {
        verify_describe(rows, &walk->description);
        point->index =
            verify_next_index(point->index, walk->description.data, walk->description.length);
    }
    walk->order->pass(walk->order->context, point);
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
        store_link(walk->result->end.head, position, verify_digest_in(rows, ENTRY_DIGEST));
    if (fault == NULL &&
        (position < 1 || (follows && !same_digest(link, verify_digest_in(rows, ENTRY_LINK)))))
        fault =
            "it is not what the chain has there: it was moved or rewritten, or the one before was";
    if (fault != NULL)
        report(walk, position, walk->previous.text, fault);
    /* Going on from the stored link keeps one fault from tainting every record after it. */
    walk->result->end.head = verify_digest_in(rows, ENTRY_LINK);
    walk->result->records++;
    walk->position = position > 0 ? position : 0;
    pass_point(walk, rows);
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

bool verify_chain(struct ledger *ledger, const struct verify_order *order,
                  struct verification *result, struct error *error) {
    *result = (struct verification){.pruned_kinds = json_object()};
    struct walk walk = {.order = order, .result = result};
    order->pass(order->context, &result->end);
    int64_t after = INT64_MIN;
    bool readable = true;
    for (int count = BATCH_RECORDS; readable && count == BATCH_RECORDS;)
        readable = check_batch(&walk, ledger, &after, &count, error);
    scanner_release(&walk.scanner);
    pruned_memo_release(&walk.memo);
    buffer_release(&walk.description);
    return readable && check_end(&walk, ledger, error);
}
