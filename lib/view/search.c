/*
 * The chain is read a window at a time, so that no snapshot is held while a reader is slow. In a
 * window, the index of kinds gives the positions; before any, the counted hours say where to begin.
 */
#include "view/search.h"

#include "base/text.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "stats/stats.h"
#include "view/sought.h"

#define TOOL_KINDS "call intent execution"

enum { WINDOW = 4096, HELD_BYTES = 256 * 1024, PAGE_BYTES = 1024 * 1024, USUAL_LIMIT = 50 };

struct sieve {
    struct ledger *ledger;
    const struct search *search;
    struct list sought;
    char *kinds; /* As a JSON array; NULL for all. */
    struct scanner scanner;
    int64_t floor; /* No record at or before this position is late enough. */
    int64_t head;
    size_t bytes_read;
};

#define AUTO_SIEVE AUTO(sieve_release) struct sieve

static void sieve_release(struct sieve *sieve) {
    list_release(&sieve->sought);
    free_pointer(&sieve->kinds);
    scanner_release(&sieve->scanner);
}

static bool sieve_start(struct sieve *sieve, struct ledger *ledger, const struct search *search,
                        struct error *error) {
    *sieve = (struct sieve){.ledger = ledger, .search = search};
    AUTO_LIST kinds = {0};
    list_split(&kinds,
               search->tools           ? TOOL_KINDS
               : search->kinds != NULL ? search->kinds
                                       : "",
               ", ");
    json_auto_t *array = tree_from_list(&kinds);
    sieve->kinds = kinds.count > 0 ? tree_text(array) : NULL;
    sought_read(&sieve->sought, search->words != NULL ? search->words : "");
    return (search->since == 0 ||
            stats_position_before(ledger, search->since, &sieve->floor, error)) &&
           store_head(ledger, &sieve->head, error);
}

static bool is_timely(const struct search *search, const char *text) {
    int64_t at;
    return (search->since == 0 && search->until == 0) ||
           (time_parse(text, &at) && at >= search->since &&
            (search->until == 0 || at < search->until));
}

static bool is_refusal(const struct record *record) {
    return node_is(node_get(record->root, "refused"), NODE_TRUE) ||
           node_equals(node_get(record->root, "outcome"), "refused") ||
           node_get(record->root, "wanted") != NULL;
}

/* So that exit=1 and held=true mean what they say, though a matcher sees only strings. */
static void spell_out_scalars(json_t *record) {
    const char *key;
    json_t *value;
    json_object_foreach (record, key, value) {
        if (json_is_number(value) || json_is_boolean(value)) {
            AUTO_FREE char *text = tree_text(value);
            field_set_text(record, key, text);
        }
    }
}

static bool matches(const struct matchers *matchers, const struct record *record) {
    if (matchers == NULL || matchers->first == NULL)
        return true;
    json_auto_t *tree = tree_from_node(record->root);
    spell_out_scalars(tree);
    return matchers_hold(matchers, tree);
}

static bool test_line(struct sieve *sieve, const char *line, size_t length, bool *chosen,
                      struct error *error) {
    const struct search *search = sieve->search;
    struct record record;
    *chosen = sieve->sought.count == 0 && !search->tools && !search->refused &&
              (search->matchers == NULL || search->matchers->first == NULL);
    if (*chosen || !sought_may_be_in(&sieve->sought, line) ||
        record_read(&record, &sieve->scanner, line, length) != NULL)
        return true;
    *chosen = (!search->tools || !node_is(node_get(record.root, "model"), NODE_STRING)) &&
              (!search->refused || is_refusal(&record)) &&
              sought_is_in(&sieve->sought, record.root) && matches(search->matchers, &record);
    if (!*chosen || !search->tools || !text_is(record.kind, "intent"))
        return true;
    int64_t call;
    if (!store_position(sieve->ledger, record_id_in(&record, "call").text, &call, error))
        return false;
    *chosen = call == 0;
    return true;
}

/* Takes a row of position, at and line, and adds the line to the list if it is chosen. */
static bool sift(struct sieve *sieve, const struct rows *entry, struct list *lines,
                 struct error *error) {
    const char *line = rows_text(entry, 2);
    const size_t length = strlen(line);
    bool chosen = false;
    sieve->bytes_read += length + 100; /* The rest is about what an entry costs. */
    if (length == 0 || !is_timely(sieve->search, rows_text(entry, 1)))
        return true;
    if (!test_line(sieve, line, length, &chosen, error))
        return false;
    if (chosen)
        list_add_part(lines, line, length);
    return true;
}

#define ENTRIES "SELECT position, at, line FROM records LEFT JOIN contents USING (position)"
#define ANY_KIND ENTRIES " WHERE position > ?1 AND position <= ?2"
#define SOME_KINDS                                                                                 \
    ENTRIES                                                                                        \
    " WHERE position IN (SELECT position FROM records INDEXED BY records_by_kind"                  \
    " WHERE kind IN (SELECT value FROM json_each(?3)) AND position > ?1 AND position <= ?2)"

static struct rows open_window(const struct sieve *sieve, int64_t after, int64_t last,
                               bool backwards) {
    static const char *const queries[2][2] = {
        {ANY_KIND " ORDER BY position", ANY_KIND " ORDER BY position DESC"},
        {SOME_KINDS " ORDER BY position", SOME_KINDS " ORDER BY position DESC"}};
    return sql_query(sieve->ledger, queries[sieve->kinds != NULL][backwards],
                     sieve->kinds != NULL ? "iit" : "ii", after, last, sieve->kinds);
}

static bool step_forward(struct sieve *sieve, int64_t *position, struct list *lines,
                         struct error *error) {
    const int64_t last = *position + WINDOW < sieve->head ? *position + WINDOW : sieve->head;
    AUTO_ROWS rows = open_window(sieve, *position, last, false);
    for (size_t held = 0, counted = 0; rows_next(&rows);) {
        if (!sift(sieve, &rows, lines, error))
            return false;
        *position = rows_integer(&rows, 0);
        for (; counted < lines->count; counted++)
            held += strlen(lines->items[counted]);
        if (held >= HELD_BYTES)
            return true;
    }
    *position = last;
    return rows_end(&rows, error);
}

bool search_forward(struct ledger *ledger, const struct search *search, int64_t *position,
                    line_visitor *visit, void *context, struct error *error) {
    AUTO_SIEVE sieve = {0};
    if (!sieve_start(&sieve, ledger, search, error))
        return false;
    if (*position < sieve.floor)
        *position = sieve.floor;
    while (*position < sieve.head) {
        AUTO_LIST lines = {0};
        if (!step_forward(&sieve, position, &lines, error))
            return false;
        for (size_t i = 0; i < lines.count; i++)
            visit(context, lines.items[i], strlen(lines.items[i]));
    }
    return true;
}

static bool is_full(const struct sieve *sieve, const struct list *lines, size_t limit) {
    return lines->count >= limit || sieve->bytes_read >= PAGE_BYTES;
}

/* A rare kind's records may lie many windows apart. */
static bool skip_back(const struct sieve *sieve, int64_t *last, struct error *error) {
    if (sieve->kinds == NULL)
        return true;
    AUTO_ROWS rows =
        sql_query(sieve->ledger,
                  "SELECT max((SELECT max(position) FROM records INDEXED BY records_by_kind"
                  " WHERE kind = value AND position <= ?1)) FROM json_each(?2)",
                  "it", *last, sieve->kinds);
    *last = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

/* last is the newest position that is yet to be read. */
static bool step_back(struct sieve *sieve, int64_t *last, size_t limit, struct list *lines,
                      struct error *error) {
    const int64_t after = *last - WINDOW > sieve->floor ? *last - WINDOW : sieve->floor;
    AUTO_ROWS rows = open_window(sieve, after, *last, true);
    while (rows_next(&rows)) {
        *last = rows_integer(&rows, 0);
        if (is_full(sieve, lines, limit))
            return true;
        if (!sift(sieve, &rows, lines, error))
            return false;
    }
    *last = after;
    return rows_end(&rows, error) && skip_back(sieve, last, error);
}

bool view_records(struct ledger *ledger, const struct search *search, int64_t before, int64_t limit,
                  json_t **page, struct error *error) {
    AUTO_SIEVE sieve = {0};
    AUTO_LIST lines = {0};
    const size_t most = limit > 0 ? (size_t)limit : USUAL_LIMIT;
    if (!sieve_start(&sieve, ledger, search, error))
        return false;
    int64_t last = before > 0 && before <= sieve.head ? before - 1 : sieve.head;
    while (last > sieve.floor && !is_full(&sieve, &lines, most)) {
        if (!step_back(&sieve, &last, most, &lines, error))
            return false;
    }
    json_t *records = json_array();
    for (size_t i = 0; i < lines.count; i++)
        json_array_append_new(records, tree_parse(lines.items[i]));
    *page = json_pack("{s:o, s:o}", "records", records, "next",
                      last > sieve.floor ? json_integer(last + 1) : json_null());
    return true;
}
