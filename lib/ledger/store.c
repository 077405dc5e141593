#include "ledger/store.h"

#include "base/text.h"
#include "ledger/handle.h"
#include "ledger/retention.h"
#include "ledger/sql.h"

#define FED_KINDS "receipt press report proposal approval execution verification ruling silence ack"

struct store_index store_index_of(const struct record *record) {
    /* Other events come again with their receipts; one that the judge raised has none. */
    const bool raised =
        text_is(record->kind, "event") && node_is(node_get(record->root, "raised"), NODE_TRUE);
    return (struct store_index){.at = record_id_in(record, "at"),
                                .episode = record_id_in(record, "episode"),
                                .cause = record_id_in(record, "cause"),
                                .fed = raised || text_among(record->kind, FED_KINDS)};
}

struct digest store_link(struct digest previous, int64_t position, struct digest digest) {
    unsigned char bytes[DIGEST_SIZE + 8 + DIGEST_SIZE];
    memcpy(bytes, previous.bytes, DIGEST_SIZE);
    for (int i = 0; i < 8; i++)
        bytes[DIGEST_SIZE + i] = (unsigned char)((uint64_t)position >> (56 - 8 * i));
    memcpy(bytes + DIGEST_SIZE + 8, digest.bytes, DIGEST_SIZE);
    return digest_of(bytes, sizeof bytes);
}

static bool read_head(struct ledger *ledger, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT position, link FROM records ORDER BY position DESC LIMIT 1", "");
    ledger->head = 0;
    ledger->head_link = (struct digest){0};
    if (rows_next(&rows)) {
        size_t length;
        const void *link = rows_bytes(&rows, 1, &length);
        memcpy(ledger->head_link.bytes, link, length < DIGEST_SIZE ? length : DIGEST_SIZE);
        ledger->head = rows_integer(&rows, 0);
    }
    ledger->head_known = ledger->writing && !rows.failed;
    return rows_end(&rows, error);
}

bool store_head(struct ledger *ledger, int64_t *position, struct error *error) {
    if (!ledger->head_known && !read_head(ledger, error))
        return false;
    *position = ledger->head;
    return true;
}

static const char *or_null(const struct id *id) {
    return id->text[0] != '\0' ? id->text : NULL;
}

bool store_record(struct ledger *ledger, const struct record *record, struct error *error) {
    const struct store_index index = store_index_of(record);
    const struct digest digest = digest_of(record->line, record->length);
    int64_t head;
    if (!ledger_begin(ledger, error) || !store_head(ledger, &head, error))
        return false;
    const struct digest link = store_link(ledger->head_link, head + 1, digest);
    if (!sql_write(ledger, error,
                   "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "itttttibb",
                   head + 1, record->id.text, record->kind, index.at.text, or_null(&index.episode),
                   or_null(&index.cause), (int64_t)index.fed, digest.bytes, sizeof digest.bytes,
                   link.bytes, sizeof link.bytes))
        return false;
    if (sql_changes(ledger) == 0)
        return true;
    ledger->head = head + 1;
    ledger->head_link = link;
    ledger->has_news = ledger->has_news || index.fed;
    return sql_write(ledger, error, "REPLACE INTO contents VALUES (?, ?)", "is", head + 1,
                     record->line, record->length);
}

bool store_line(struct ledger *ledger, const char *line, size_t length, struct error *error) {
    AUTO_SCANNER scanner = {0};
    struct record record;
    const char *fault = record_read(&record, &scanner, line, length);
    if (fault != NULL)
        return fail(error, EX_SOFTWARE, "cannot store a record of our own: %s", fault);
    return store_record(ledger, &record, error);
}

bool store_tree(struct ledger *ledger, const json_t *record, struct error *error) {
    AUTO_BUFFER line = {0};
    tree_write(&line, record);
    return store_line(ledger, line.data, line.length, error);
}

bool store_position(struct ledger *ledger, const char *id, int64_t *position, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT position FROM records WHERE id = ?", "t", id);
    *position = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

bool store_is_pruned(struct ledger *ledger, const char *id, bool *pruned, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT " RECORD_IS_PRUNED("?"), "t", id);
    *pruned = rows_next(&rows) && rows_integer(&rows, 0) != 0;
    return rows_end(&rows, error);
}

bool store_load_line(struct ledger *ledger, const char *kind, const char *id, struct buffer *line,
                     struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT line FROM records JOIN contents USING (position) WHERE id = ? AND kind = ?",
        "tt", id, kind);
    if (rows_next(&rows)) {
        size_t length;
        const char *text = rows_bytes(&rows, 0, &length);
        buffer_add(line, text, length);
    }
    return rows_end(&rows, error);
}

bool store_load(struct ledger *ledger, const char *kind, const char *id, json_t **record,
                struct error *error) {
    AUTO_BUFFER line = {0};
    if (!store_load_line(ledger, kind, id, &line, error))
        return false;
    *record = line.length > 0 ? tree_parse(line.data) : NULL;
    return true;
}
