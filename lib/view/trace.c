#include "view/trace.h"

#include "base/text.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "notify/route.h"
#include "record/story.h"
#include "stats/spell.h"
#include "stats/stats.h"
#include "view/board.h"

/* A page keeps so many of a story's first and last records, and so many others of those between. */
enum { FIRST_KEPT = 60, LAST_KEPT = 30, RARE_KEPT = 200, BYTES_KEPT = 1024 * 1024 };

/* A card's id begins with the same time as those of its deliveries. */
static bool find_unstored(struct ledger *ledger, const char *typed, struct id *id,
                          struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT cause, cause FROM records WHERE cause >= ?1 AND cause < ?1 || '~' UNION"
                  " SELECT json_extract(line, '$.card'), min(id) FROM records CROSS JOIN contents"
                  " USING (position) WHERE length(?1) > 10 AND id > substr(?1, 1, 10)"
                  " AND id < substr(?1, 1, 10) || '~' AND kind = 'delivery'"
                  " AND instr(json_extract(line, '$.card'), ?1) = 1 GROUP BY 1",
                  "t", typed);
    *id = id_from(*typed != '\0' && rows_next(&rows) ? rows_text(&rows, 1) : NULL);
    if (id->text[0] != '\0' && rows_next(&rows))
        return fail(error, EX_USAGE, "\"%s\" begins several ids", typed);
    return rows_end(&rows, error);
}

bool trace_resolve(struct ledger *ledger, const char *typed, struct id *id, struct error *error) {
    if (query_resolve(ledger, NULL, typed, id, error))
        return true;
    return error->status == EX_NOINPUT && find_unstored(ledger, typed, id, error) &&
           id->text[0] != '\0';
}

static bool find_digest(struct ledger *ledger, int64_t position, int64_t *digest,
                        struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT json_extract(line, '$.digest'), json_extract(line, '$.channel')"
                  " FROM contents WHERE position = ? AND instr(line, '\"folded\"')",
                  "i", position);
    *digest = 0;
    if (!rows_next(&rows))
        return rows_end(&rows, error);
    const char *channel =
        text_is(rows_text(&rows, 1), "stderr") ? STDERR_CHANNEL : rows_text(&rows, 1);
    return store_position(ledger, id_derive(rows_text(&rows, 0), channel).text, digest, error);
}

static bool add_digests(struct ledger *ledger, json_t *positions, struct error *error) {
    AUTO_FREE char *all = tree_text(positions);
    AUTO_ROWS rows = sql_query(
        ledger, "SELECT value FROM json_each(?) WHERE " QUERY_IS_AMONG("value", "'delivery'"), "t",
        all);
    while (rows_next(&rows)) {
        int64_t digest;
        if (!find_digest(ledger, rows_integer(&rows, 0), &digest, error))
            return false;
        if (digest > 0)
            json_array_append_new(positions, json_integer(digest));
    }
    return rows_end(&rows, error);
}

/* Goes through the episodes of an id, as query_story_ends finds them. */
static bool add_reports(struct ledger *ledger, const char *id, json_t *positions, struct id *only,
                        struct error *error) {
    AUTO_ROWS rows = sql_query(
        ledger,
        SELECT_SPELLS " WHERE id IN (WITH origin (id) AS"
                      " (SELECT ?1 UNION SELECT cause FROM records WHERE id = ?1) SELECT ?1"
                      " UNION SELECT episode FROM records WHERE id IN origin OR cause IN origin"
                      " UNION SELECT episode FROM origin JOIN records"
                      " ON records.id > origin.id || '-' AND records.id < origin.id || '.')",
        "t", id);
    for (bool first = true; rows_next(&rows); first = false) {
        const struct spell spell = spell_from_row(&rows);
        *only = id_from(first ? spell.id.text : NULL);
        if (spell.report > 0)
            json_array_append_new(positions, json_integer(spell.report));
    }
    return rows_end(&rows, error);
}

static int compare_positions(const void *one, const void *other) {
    const json_int_t a = json_integer_value(*(json_t *const *)one);
    const json_int_t b = json_integer_value(*(json_t *const *)other);
    return (a > b) - (a < b);
}

static void add_in_order(json_t *positions, json_t *found) {
    tree_sort(found, compare_positions);
    for (size_t i = 0; i < json_array_size(found); i++) {
        if (i == 0 || !json_equal(json_array_get(found, i), json_array_get(found, i - 1)))
            json_array_append(positions, json_array_get(found, i));
    }
}

bool trace_positions(struct ledger *ledger, const char *id, int64_t ends, json_t *positions,
                     struct id *episode, struct error *error) {
    json_auto_t *found = json_array();
    *episode = id_from(NULL);
    if (!stats_update(ledger, error)) { /* A full disk must not keep a story from being told. */
        ledger_rollback(ledger);
        return query_story_ends(ledger, id, ends, positions, error);
    }
    if (!query_story_ends(ledger, id, ends, found, error) || !add_digests(ledger, found, error) ||
        !add_reports(ledger, id, found, episode, error))
        return false;
    add_in_order(positions, found);
    return true;
}

static void add_part(json_t *parts, const char *name, json_t *value) {
    if (json_string_length(value) > 0)
        json_array_append_new(parts, json_pack("{s:s, s:O}", "name", name, "text", value));
}

static void add_parts(json_t *parts, const json_t *holder) {
    static const char *const names[] = {"body",   "body_base64", "input",     "input_base64",
                                        "output", "errors",      "statement", "answer"};
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(holder, "argv"));
    json_auto_t *typed = tree_string(buffer_text(&command));
    json_t *given = json_object_get(json_object_get(holder, "input"), "command");
    add_part(parts, "command", given != NULL ? given : typed);
    for (size_t i = 0; i < COUNT(names); i++)
        add_part(parts, names[i], json_object_get(holder, names[i]));
}

json_t *trace_bytes(const json_t *record) {
    json_t *parts = json_array(), *value;
    AUTO_BUFFER headers = {0};
    const char *name;
    json_object_foreach (json_object_get(record, "headers"), name, value) {
        buffer_printf(&headers, "%s: %s\n", name,
                      json_is_string(value) ? json_string_value(value) : "");
    }
    json_auto_t *text = tree_string(buffer_text(&headers));
    add_part(parts, "headers", text);
    add_parts(parts, record);
    const json_t *steps =
        field_is(record, "kind", "execution") ? json_object_get(record, "steps") : NULL;
    for (size_t i = 0; i < json_array_size(steps); i++)
        add_parts(parts, json_array_get(steps, i));
    return parts;
}

struct telling {
    json_t *entries;
    size_t bytes;
};

static void add_entry(void *context, const char *line, size_t length) {
    struct telling *telling = context;
    json_t *record = tree_parse(line);
    AUTO_BUFFER told = {0};
    if (record == NULL)
        return;
    story_describe(record, &told);
    telling->bytes += length;
    json_array_append_new(telling->entries,
                          json_pack("{s:o, s:o, s:o}", "record", record, "told",
                                    tree_string(told.data), "bytes", trace_bytes(record)));
}

static bool add_entries(struct ledger *ledger, const json_t *positions, json_t *entries,
                        struct error *error) {
    struct telling telling = {.entries = entries};
    const int64_t last_begin = (int64_t)json_array_size(positions) - LAST_KEPT;
    AUTO_FREE char *all = tree_text(positions);
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT value, " QUERY_IS_AMONG(
                      "value", "'receipt'") " FROM json_each(?) WHERE key < ?2 OR key >= ?3"
                                            " OR NOT " QUERY_IS_AMONG(
                                                "value", "'event', 'receipt', 'delivery'"),
                  "tii", all, (int64_t)FIRST_KEPT, last_begin);
    const int64_t first_of_last = json_integer_value(json_array_get(positions, (size_t)last_begin));
    while (rows_next(&rows)) {
        const bool kept = (rows_integer(&rows, 1) == 0 || telling.bytes < BYTES_KEPT) &&
                          (json_array_size(entries) < FIRST_KEPT + RARE_KEPT ||
                           rows_integer(&rows, 0) >= first_of_last);
        if (kept && !query_visit(ledger, rows_integer(&rows, 0), add_entry, &telling, error))
            return false;
    }
    return rows_end(&rows, error);
}

bool view_story(struct ledger *ledger, const struct config *config, const char *typed,
                json_t **story, struct error *error) {
    json_auto_t *positions = json_array();
    json_auto_t *entries = json_array();
    json_auto_t *row = NULL;
    struct id id, episode;
    if (!trace_resolve(ledger, typed, &id, error) ||
        !trace_positions(ledger, id.text, FIRST_KEPT, positions, &episode, error) ||
        !view_episode(ledger, config, episode.text, &row, error) ||
        !add_entries(ledger, positions, entries, error))
        return false;
    *story = record_new("story", id.text);
    json_object_set(*story, "episode", row != NULL ? row : json_null());
    json_object_set(*story, "entries", entries);
    field_set_integer(*story, "left_out",
                      (int64_t)(json_array_size(positions) - json_array_size(entries)));
    return true;
}
