#include "lesson/lesson.h"

#include "ledger/query.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "ledger/terms.h"

/* A short task may match on one word; in a long one, a single shared word is chance. */
enum { MOST_TERMS = 300, SHORT_TASK_TERMS = 4, TASK_LIMIT = 64 * 1024 };

static const char *const migrations[] = {
    "CREATE TABLE lessons (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    "  state TEXT NOT NULL, role TEXT NOT NULL, symptom TEXT UNIQUE, line TEXT NOT NULL);"
    "CREATE VIRTUAL TABLE lesson_words USING fts5 (words, tags, tokenize = porter);",
};

bool lessons_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"lessons", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

static bool reindex(struct ledger *ledger, const char *id, struct error *error) {
    return sql_write(ledger, error,
                     "DELETE FROM lesson_words"
                     " WHERE rowid = (SELECT number FROM lessons WHERE id = ?)",
                     "t", id) &&
           sql_write(ledger, error,
                     "INSERT INTO lesson_words (rowid, words, tags)"
                     " SELECT number, json_extract(line, '$.text'),"
                     "  (SELECT group_concat(value, ' ') FROM json_each(line, '$.tags'))"
                     " FROM lessons WHERE id = ? AND state = 'accepted'",
                     "t", id);
}

bool lesson_add(struct ledger *ledger, const json_t *lesson, struct error *error) {
    AUTO_FREE char *line = tree_text(lesson);
    return sql_write(ledger, error,
                     "INSERT OR IGNORE INTO lessons (id, state, role, symptom, line)"
                     " VALUES (?, ?, ?, nullif(?, ''), ?)",
                     "ttttt", field_text(lesson, "id"), field_text(lesson, "state"),
                     field_text(lesson, "role"), field_text(lesson, "symptom"), line) &&
           (sql_changes(ledger) == 0 || (reindex(ledger, field_text(lesson, "id"), error) &&
                                         store_tree(ledger, lesson, error)));
}

bool lesson_change(struct ledger *ledger, const json_t *lesson, struct error *error) {
    const char *id = field_text(lesson, "id");
    AUTO_FREE char *line = tree_text(lesson);
    json_auto_t *change = record_new("lesson", id_fresh().text);
    field_set_text(change, "cause", id);
    json_object_update_missing(change, (json_t *)lesson);
    return sql_write(ledger, error, "UPDATE lessons SET state = ?, role = ?, line = ? WHERE id = ?",
                     "tttt", field_text(lesson, "state"), field_text(lesson, "role"), line, id) &&
           reindex(ledger, id, error) && store_tree(ledger, change, error);
}

static bool collect(struct rows *rows, json_t *lessons, struct error *error) {
    while (rows_next(rows))
        json_array_append_new(lessons, tree_parse(rows_text(rows, 0)));
    return rows_end(rows, error);
}

bool lesson_load(struct ledger *ledger, const char *typed, json_t **lesson, struct error *error) {
    json_auto_t *found = json_array();
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT line FROM lessons WHERE ?1 != ''"
                               " AND lower(substr(id, 1, length(?1))) = lower(?1) LIMIT 2",
                               "t", typed);
    if (!collect(&rows, found, error))
        return false;
    if (json_array_size(found) == 0)
        return fail(error, EX_NOINPUT, "there is no lesson \"%s\"; see \"hook-guard lesson list\"",
                    typed);
    if (json_array_size(found) > 1)
        return fail(error, EX_USAGE, "several lessons begin with \"%s\"; give more of the id",
                    typed);
    *lesson = json_incref(json_array_get(found, 0));
    return true;
}

bool lessons_list(struct ledger *ledger, const char *state, json_t *lessons, struct error *error) {
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT line FROM lessons"
                  " WHERE coalesce(state = ?, state != 'dropped') ORDER BY state, number",
                  "t", state);
    return collect(&rows, lessons, error);
}

/*
 * Each word is looked up by itself, to count how many a lesson shares with the task; the sum of
 * their ranks is BM25 for them all. Words that begin alike ("lock", "locks") count as one.
 */
bool lessons_match(struct ledger *ledger, const char *task, const char *role, int64_t most,
                   json_t *lessons, struct error *error) {
    bool has_lessons = false;
    if (!query_has_table(ledger, "lesson_words", &has_lessons, error))
        return false;
    AUTO_FREE char *beginning = xstrndup(task, strnlen(task, TASK_LIMIT));
    AUTO_LIST terms = {0};
    terms_gather(&terms, beginning, MOST_TERMS);
    if (!has_lessons || terms.count == 0)
        return true;
    AUTO_FREE char *each = list_join(&terms, ","), *any = list_join(&terms, " OR ");
    AUTO_ROWS rows = sql_query(
        ledger,
        "WITH hits (number, stem, score) AS ("
        "  SELECT lesson_words.rowid, substr(term.value, 1, 4), bm25(lesson_words, 1, 3)"
        "  FROM json_each('[' || ?1 || ']') AS term CROSS JOIN lesson_words"
        "  WHERE lesson_words MATCH '\"' || term.value || '\"' LIMIT -1 OFFSET 0)"
        " SELECT line FROM hits JOIN lessons USING (number)"
        " WHERE state = 'accepted' AND (?3 IS NULL OR role = '' OR lower(role) = lower(?3))"
        " GROUP BY number HAVING count(DISTINCT stem) >= ?4 OR number IN ("
        "  SELECT rowid FROM lesson_words WHERE lesson_words MATCH 'tags : (' || ?2 || ')')"
        " ORDER BY sum(score), number DESC LIMIT ?5",
        "tttii", each, any, role, (int64_t)(terms.count <= SHORT_TASK_TERMS ? 1 : 2), most);
    return collect(&rows, lessons, error);
}
