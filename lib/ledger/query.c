#include "ledger/query.h"

#include "base/text.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "json/field.h"

enum { BATCH_BYTES = 256 * 1024 };

/* An episode's ids share their ten characters of time; four more leave room for those to come. */
enum { SHORT_ID = 14 };

static void visit_lines(const struct list *lines, line_visitor *visit, void *context) {
    for (size_t i = 0; i < lines->count; i++)
        visit(context, lines->items[i], strlen(lines->items[i]));
}

bool query_kinds(struct ledger *ledger, const struct list *kinds, line_visitor *visit,
                 void *context, struct error *error) {
    AUTO_FREE char *joined = list_join(kinds, ",");
    int64_t position = 0, head;
    if (!store_head(ledger, &head, error))
        return false;
    for (size_t bytes = BATCH_BYTES; bytes >= BATCH_BYTES;) {
        AUTO_LIST lines = {0};
        AUTO_ROWS rows = sql_query(
            ledger,
            "SELECT position, line FROM records CROSS JOIN contents USING (position)"
            " WHERE position > ?1 AND position <= ?2"
            " AND (?3 = '' OR instr(',' || ?3 || ',', ',' || kind || ',')) ORDER BY position",
            "iit", position, head, joined);
        for (bytes = 0; bytes < BATCH_BYTES && rows_next(&rows);) {
            position = rows_integer(&rows, 0);
            list_add(&lines, rows_text(&rows, 1));
            bytes += strlen(lines.items[lines.count - 1]) + 1;
        }
        if (!rows_end(&rows, error))
            return false;
        visit_lines(&lines, visit, context);
    }
    return true;
}

bool query_resolve(struct ledger *ledger, const char *kind, const char *typed, struct id *id,
                   struct error *error) {
    AUTO_FREE char *beyond = xformat("%s\xF4\x8F\xBF\xBF", typed); /* The last of all characters. */
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT id FROM records WHERE id >= ?1 AND id < ?2 AND (?3 IS NULL OR kind = ?3) UNION"
        " SELECT episode FROM records WHERE episode >= ?1 AND episode < ?2 AND ?3 IS NULL"
        " ORDER BY 1",
        "ttt", typed, beyond, kind);
    if (*typed == '\0' || !rows_next(&rows))
        return rows_end(&rows, error) && fail(error, EX_NOINPUT, "no %s has the id \"%s\"",
                                              kind != NULL ? kind : "record or episode", typed);
    *id = id_from(rows_text(&rows, 0));
    /* A receipt's id begins each of its events' ids, and stands for them all. */
    AUTO_FREE char *family = xformat("%s-", id->text);
    while (!text_is(id->text, typed) && rows_next(&rows)) {
        if (!text_starts(rows_text(&rows, 0), family))
            return fail(error, EX_USAGE, "\"%s\" begins several ids, among them %s and %s", typed,
                        id->text, rows_text(&rows, 0));
    }
    return rows_end(&rows, error);
}

/*
 * In turn: the record and what it caused, its events, their episodes, and those events' receipts.
 */
static const char story_positions[] =
    "WITH origin (id) AS (SELECT ?1 UNION SELECT cause FROM records WHERE id = ?1),"
    " near AS (SELECT position, episode FROM records WHERE id IN origin OR cause IN origin"
    "   UNION SELECT position, episode FROM origin JOIN records"
    "   ON records.id > origin.id || '-' AND records.id < origin.id || '.'),"
    " story AS (SELECT position FROM near UNION SELECT position FROM records"
    "   WHERE episode IN (SELECT ?1 UNION SELECT episode FROM near)),"
    " receipts (id) AS (SELECT substr(id, 1, length(id) - 6) FROM records"
    "   WHERE position IN (SELECT * FROM (SELECT position FROM story ORDER BY 1 LIMIT ?2)"
    "   UNION ALL SELECT * FROM (SELECT position FROM story ORDER BY 1 DESC LIMIT max(?2, 0)))"
    "   AND kind = 'event')"
    " SELECT position FROM story UNION SELECT position FROM records WHERE cause IN receipts"
    " UNION SELECT position FROM records WHERE id IN receipts"
    "   AND " QUERY_IS_AMONG("records.position", "'receipt'") " ORDER BY 1";

static bool add_line_at(struct ledger *ledger, int64_t position, struct list *lines, size_t *bytes,
                        struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT coalesce((SELECT line FROM contents WHERE position = ?1),"
                               " (SELECT json_object('kind', 'pruned', 'id', id, 'at', at, "
                               "'episode', episode, 'was', kind)"
                               " FROM records WHERE position = ?1))",
                               "i", position);
    const char *line = rows_next(&rows) ? rows_text(&rows, 0) : "";
    *bytes += strlen(line);
    if (*line != '\0')
        list_add(lines, line);
    return rows_end(&rows, error);
}

bool query_visit(struct ledger *ledger, int64_t position, line_visitor *visit, void *context,
                 struct error *error) {
    json_auto_t *positions = json_pack("[I]", (json_int_t)position);
    return query_visit_each(ledger, positions, visit, context, error);
}

/* The open row makes one snapshot serve a batch: taking one costs more than reading a line. */
bool query_visit_each(struct ledger *ledger, const json_t *positions, line_visitor *visit,
                      void *context, struct error *error) {
    for (size_t next = 0; next < json_array_size(positions);) {
        AUTO_LIST lines = {0};
        AUTO_ROWS snapshot = sql_query(ledger, "SELECT 1 FROM records", "");
        rows_next(&snapshot);
        for (size_t bytes = 0; bytes < BATCH_BYTES && next < json_array_size(positions); next++) {
            if (!add_line_at(ledger, json_integer_value(json_array_get(positions, next)), &lines,
                             &bytes, error))
                return false;
        }
        if (!rows_end(&snapshot, error))
            return false;
        visit_lines(&lines, visit, context);
    }
    return true;
}

bool query_story_ends(struct ledger *ledger, const char *id, int64_t ends, json_t *positions,
                      struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, story_positions, "ti", id, ends);
    while (rows_next(&rows))
        json_array_append_new(positions, json_integer(rows_integer(&rows, 0)));
    return rows_end(&rows, error);
}

bool query_story_positions(struct ledger *ledger, const char *id, json_t *positions,
                           struct error *error) {
    return query_story_ends(ledger, id, WHOLE_STORY, positions, error);
}

bool query_linked(struct ledger *ledger, const char *kind, const char *id, json_t *records,
                  struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT line FROM records JOIN contents USING (position)"
                  " WHERE (cause = ?1 OR episode = ?1) AND kind = ?2 ORDER BY position",
                  "tt", id, kind);
    while (rows_next(&rows))
        json_array_append_new(records, tree_parse(rows_text(&rows, 0)));
    return rows_end(&rows, error);
}

bool query_episode_of(struct ledger *ledger, const char *id, struct id *episode,
                      struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT episode FROM records WHERE id = ?", "t", id);
    *episode = id_from(rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_end(&rows, error);
}

bool query_has_table(struct ledger *ledger, const char *name, bool *has, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger, "SELECT 1 FROM sqlite_master WHERE name = ?", "t", name);
    *has = rows_next(&rows);
    return rows_end(&rows, error);
}

bool query_at(struct ledger *ledger, int64_t position, json_t **record, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger, "SELECT line FROM contents WHERE position = ?", "i", position);
    *record = rows_next(&rows) ? tree_parse(rows_text(&rows, 0)) : NULL;
    return rows_end(&rows, error);
}

bool query_shorten(struct ledger *ledger, const char *id, struct id *brief, struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT max(id) FROM records WHERE id < ?1 UNION ALL"
                               " SELECT min(id) FROM records WHERE id > ?1 UNION ALL"
                               " SELECT max(episode) FROM records WHERE episode < ?1 UNION ALL"
                               " SELECT min(episode) FROM records WHERE episode > ?1",
                               "t", id);
    size_t length = SHORT_ID;
    while (rows_next(&rows)) {
        while (length < strlen(id) && strncmp(rows_text(&rows, 0), id, length) == 0)
            length++;
    }
    *brief = id_from(id);
    while (length < strlen(brief->text) && (brief->text[length] & 0xC0) == 0x80)
        length++;
    brief->text[length] = '\0';
    return rows_end(&rows, error);
}
