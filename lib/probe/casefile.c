#include "probe/casefile.h"

#include "base/text.h"
#include "ledger/query.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "ledger/terms.h"
#include "record/story.h"
#include "json/field.h"

enum { MOST_WORDS = 24, MOST_CASES = 5 };

/* An answer to a question is found by its words, but is no precedent. */
#define PRECEDENT_ROWS                                                                             \
    "SELECT position, json_extract(line, '$.source'), json_extract(line, '$.fingerprint'),"        \
    " json_extract(line, '$.rule'), json_extract(line, '$.episode'),"                              \
    " json_extract(line, '$.model') IS NOT NULL AND json_extract(line, '$.ended_by') IS NULL"      \
    " FROM contents WHERE json_extract(line, '$.question') IS NULL"

#define WORD_ROWS                                                                                  \
    "SELECT position, printf('%.2000s %.2000s %.2000s %.2000s %.2000s %.2000s',"                   \
    " json_extract(line, '$.rule'), json_extract(line, '$.title'),"                                \
    " json_extract(line, '$.question'), json_extract(line, '$.conclusion'),"                       \
    " (SELECT group_concat(value, ' ') FROM json_each(line, '$.labels')),"                         \
    " (SELECT group_concat(substr(json_extract(value, '$.quote'), 1, 300), ' ')"                   \
    "  FROM json_each(line, '$.observed'))) FROM contents"

/*
 * A row's number is its report's position. The index keeps its own copy of the words, since it
 * needs them to forget a report that has been pruned.
 */
static const char *const migrations[] = {
    "CREATE VIRTUAL TABLE case_files USING fts5 (words, content = '', tokenize = porter);",
    "CREATE TABLE precedents (position INTEGER PRIMARY KEY, source TEXT, fingerprint TEXT,"
    "  rule TEXT, episode TEXT, by_model INTEGER NOT NULL);"
    "CREATE INDEX precedents_by_fingerprint ON precedents (fingerprint);"
    "CREATE INDEX precedents_by_rule ON precedents (rule);"
    "INSERT INTO precedents " PRECEDENT_ROWS " AND position IN (SELECT rowid FROM case_files);",
    "CREATE VIRTUAL TABLE case_words USING fts5 (words, tokenize = porter);"
    "INSERT INTO case_words (rowid, words) " WORD_ROWS
    " WHERE position IN (SELECT rowid FROM case_files);"
    "DROP TABLE case_files;",
};

bool casefile_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"case files", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool casefile_add(struct ledger *ledger, const json_t *report, struct error *error) {
    if (json_is_true(json_object_get(report, "rehearsal")) || *field_text(report, "role") != '\0')
        return true;
    int64_t position;
    return store_position(ledger, field_text(report, "id"), &position, error) &&
           sql_write(ledger, error,
                     "INSERT INTO case_words (rowid, words) " WORD_ROWS " WHERE position = ?", "i",
                     position) &&
           sql_write(ledger, error, "INSERT INTO precedents " PRECEDENT_ROWS " AND position = ?",
                     "i", position);
}

/* A person's word outranks an inferred one, however late that came. */
static void set_ruling(json_t *described, const json_t *rulings) {
    const json_t *ruling;
    size_t i;
    json_array_foreach (rulings, i, ruling) {
        const bool inferred = json_is_true(json_object_get(ruling, "inferred"));
        if (inferred && json_is_false(json_object_get(described, "ruling_inferred")))
            continue;
        field_copy(described, ruling, "ruling");
        json_object_set_new(described, "ruling_inferred", json_boolean(inferred));
    }
}

/* The latest verification stands, since a relapse overturns an earlier one. */
static void set_fix(json_t *described, const json_t *proposal, const json_t *verifications) {
    const json_t *steps = json_object_get(proposal, "steps"), *verification, *latest = NULL;
    size_t i;
    json_array_foreach (verifications, i, verification) {
        if (field_is(verification, "proposal", field_text(proposal, "id")))
            latest = verification;
    }
    if (latest == NULL)
        return;
    AUTO_BUFFER fix = {0};
    for (i = 0; i < json_array_size(steps); i++) {
        buffer_add_text(&fix, i > 0 ? "; " : "");
        story_add_command(&fix, json_object_get(json_array_get(steps, i), "argv"));
    }
    field_set_text(described, "fix", buffer_text(&fix));
    json_object_set(described, "fix_held", json_object_get(latest, "held"));
    json_object_set_new(described, "fix_provisional",
                        json_boolean(json_is_true(json_object_get(latest, "provisional"))));
}

bool casefile_describe(struct ledger *ledger, const json_t *report, json_t **described,
                       struct error *error) {
    static const char *const kept[] = {"at",      "episode",  "source",    "fingerprint",
                                       "rule",    "title",    "host",      "model",
                                       "outcome", "question", "conclusion"};
    const char *id = field_text(report, "id"), *episode = field_text(report, "episode");
    json_auto_t *rulings = json_array(), *verifications = json_array(), *proposal = NULL;
    if (!query_linked(ledger, "ruling", episode, rulings, error) ||
        !query_linked(ledger, "verification", episode, verifications, error) ||
        !store_load(ledger, "proposal", id_derive(id, "proposal").text, &proposal, error))
        return false;
    *described = record_new("case", id);
    for (size_t i = 0; i < COUNT(kept); i++)
        field_copy(*described, report, kept[i]);
    set_ruling(*described, rulings);
    if (proposal != NULL)
        set_fix(*described, proposal, verifications);
    return true;
}

static bool describe_rows(struct ledger *ledger, struct rows *rows, json_t *cases,
                          struct error *error) {
    json_auto_t *reports = json_array();
    while (rows_next(rows))
        json_array_append_new(reports, tree_parse(rows_text(rows, 0)));
    if (!rows_end(rows, error))
        return false;
    for (size_t i = 0; i < json_array_size(reports); i++) {
        json_t *described;
        if (!casefile_describe(ledger, json_array_get(reports, i), &described, error))
            return false;
        json_array_append_new(cases, described);
    }
    return true;
}

bool casefile_find(struct ledger *ledger, const char *words, int64_t most, json_t *cases,
                   struct error *error) {
    AUTO_LIST terms = {0};
    terms_gather(&terms, words, MOST_WORDS);
    AUTO_FREE char *query = list_join(&terms, " OR ");
    if (*query == '\0')
        return true;
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT line FROM case_words JOIN contents ON position = case_words.rowid"
                  " WHERE case_words MATCH ? ORDER BY rank, position DESC LIMIT ?",
                  "ti", query, most);
    return describe_rows(ledger, &rows, cases, error);
}

/* Nights of a runbook's same answer must not crowd out what a model or a person made of it. */
bool casefile_precedents(struct ledger *ledger, const json_t *event, int64_t most, json_t *cases,
                         struct error *error) {
    const char *source = field_text(event, "source"), *print = field_text(event, "fingerprint");
    AUTO_ROWS rows = sql_query(
        ledger,
        "WITH alike (position, same, telling) AS ("
        " SELECT position, source IS ?1 AND fingerprint IS nullif(?2, ''), by_model OR EXISTS ("
        "   SELECT 1 FROM records WHERE episode = precedents.episode"
        "   AND kind IN ('ruling', 'verification'))"
        " FROM precedents WHERE episode IS NOT ?4"
        " AND (fingerprint = nullif(?2, '') AND source = ?1 OR rule = nullif(?3, '')))"
        " SELECT line FROM alike JOIN contents USING (position)"
        " ORDER BY same DESC, telling DESC, position DESC LIMIT ?5",
        "tttti", source, print, field_text(event, "rule"), field_text(event, "episode"), most);
    if (!describe_rows(ledger, &rows, cases, error))
        return false;
    json_t *found;
    size_t i;
    json_array_foreach (cases, i, found) {
        const bool same =
            field_is(found, "source", source) && field_is(found, "fingerprint", print);
        field_set_text(found, "same", same ? "condition" : "rule");
    }
    return true;
}

bool casefile_last_by_model(struct ledger *ledger, const json_t *event, int64_t *time,
                            struct error *error) {
    AUTO_ROWS rows = sql_query(ledger,
                               "SELECT at FROM precedents JOIN records USING (position)"
                               " WHERE source = ? AND fingerprint = ? AND by_model"
                               " ORDER BY position DESC LIMIT 1",
                               "tt", field_text(event, "source"), field_text(event, "fingerprint"));
    if (!rows_next(&rows) || !time_parse(rows_text(&rows, 0), time))
        *time = 0;
    return rows_end(&rows, error);
}

void casefile_tell_fix(struct buffer *out, const json_t *described) {
    const json_t *held = json_object_get(described, "fix_held");
    const bool provisional = json_is_true(json_object_get(described, "fix_provisional"));
    if (*field_text(described, "fix") != '\0')
        buffer_printf(out, "Its fix %s: %.300s",
                      json_is_false(held)   ? "did not hold"
                      : !json_is_true(held) ? "was never proved"
                      : provisional         ? "has held so far"
                                            : "held",
                      field_text(described, "fix"));
}

void casefile_tell(struct buffer *out, const json_t *described) {
    const char *same = field_text(described, "same");
    const bool asked = *field_text(described, "question") != '\0';
    AUTO_FREE char *heading =
        xformat("%s, on %s: %.300s", field_text(described, "at"), field_text(described, "host"),
                field_text(described, asked ? "question" : "title"));
    AUTO_BUFFER body = {0};
    buffer_printf(&body, "%s\n", field_text(described, "conclusion"));
    if (*field_text(described, "ruling") != '\0')
        buffer_printf(&body, "The alert was %s %s.\n",
                      json_is_true(json_object_get(described, "ruling_inferred")) ? "inferred to be"
                                                                                  : "ruled",
                      field_text(described, "ruling"));
    casefile_tell_fix(&body, described);
    buffer_printf(&body, "%s(Run %s, %s a model%s%s.)", text_ends(body.data, "\n") ? "" : "\n",
                  field_text(described, "id"),
                  *field_text(described, "model") != '\0' ? "by" : "without",
                  *same != '\0' ? "; the same " : "", same);
    text_add_visible(out, heading);
    buffer_add_byte(out, '\n');
    text_add_indented(out, "  ", body.data);
}

bool casefile_search(struct ledger *ledger, const char *words, struct buffer *out,
                     struct error *error) {
    json_auto_t *cases = json_array();
    if (!casefile_find(ledger, words, MOST_CASES, cases, error))
        return false;
    for (size_t i = 0; i < json_array_size(cases); i++)
        casefile_tell(out, json_array_get(cases, i));
    return true;
}
