#include "probe/casefile.h"

#include "base/text.h"
#include "ledger/query.h"
#include "ledger/sql.h"
#include "ledger/store.h"
#include "json/field.h"

#include <ctype.h>

enum { MOST_WORDS = 24, MOST_CASES = 5 };

/* Only an index: a row's number is its report's position, and the text stays in the record. */
static const char *const migrations[] = {
    "CREATE VIRTUAL TABLE case_files USING fts5 (words, content = '', tokenize = porter);",
};

bool casefile_prepare(struct ledger *ledger, struct error *error) {
    static const struct schema schema = {"case files", migrations, COUNT(migrations)};
    return ledger_require(ledger, &schema, error);
}

bool casefile_add(struct ledger *ledger, const json_t *report, struct error *error) {
    static const char *const fields[] = {"rule", "title", "question", "conclusion"};
    AUTO_BUFFER words = {0};
    for (size_t i = 0; i < COUNT(fields); i++)
        buffer_printf(&words, "%.2000s\n", field_text(report, fields[i]));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(report, "labels"), name, value)
        buffer_printf(&words, "%.200s\n", json_is_string(value) ? json_string_value(value) : "");
    int64_t position;
    return store_position(ledger, field_text(report, "id"), &position, error) &&
           sql_write(ledger, error, "INSERT INTO case_files (rowid, words) VALUES (?, ?)", "it",
                     position, words.data);
}

static bool is_letter(char byte) {
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* Any of the words, each quoted, so that nothing in them is the index's own syntax. */
static char *any_of(const char *text) {
    AUTO_LIST words = {0};
    while (*text != '\0' && words.count < MOST_WORDS) {
        int length = 0;
        while (is_letter(text[length]))
            length++;
        if (length > 0)
            list_adopt(&words, xformat("\"%.*s\"", length, text));
        text += length > 0 ? length : 1;
    }
    return list_join(&words, " OR ");
}

static bool add_sequel(struct ledger *ledger, const char *episode, struct buffer *out,
                       struct error *error) {
    json_auto_t *rulings = json_array(), *verifications = json_array();
    if (!query_linked(ledger, "ruling", episode, rulings, error) ||
        !query_linked(ledger, "verification", episode, verifications, error))
        return false;
    const json_t *ruling = json_array_get(rulings, json_array_size(rulings) - 1);
    const json_t *verification = json_array_get(verifications, json_array_size(verifications) - 1);
    const json_t *held = json_object_get(verification, "held");
    if (ruling != NULL)
        buffer_printf(out, "  The alert was %s %s.\n",
                      json_is_true(json_object_get(ruling, "inferred")) ? "inferred to be"
                                                                        : "ruled",
                      field_text(ruling, "ruling"));
    if (json_is_boolean(held))
        buffer_printf(out, "  Its fix %s.\n", json_is_true(held) ? "held" : "did not hold");
    return true;
}

bool casefile_search(struct ledger *ledger, const char *words, struct buffer *out,
                     struct error *error) {
    AUTO_FREE char *query = any_of(words);
    json_auto_t *reports = json_array();
    if (*query == '\0')
        return true;
    AUTO_ROWS rows =
        sql_query(ledger,
                  "SELECT line FROM case_files JOIN contents ON position = case_files.rowid"
                  " WHERE case_files MATCH ? ORDER BY rank, position DESC LIMIT ?",
                  "ti", query, (int64_t)MOST_CASES);
    while (rows_next(&rows))
        json_array_append_new(reports, tree_parse(rows_text(&rows, 0)));
    bool told = rows_end(&rows, error);
    for (size_t i = 0; told && i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        buffer_printf(out, "%s, on %s: %.300s\n", field_text(report, "at"),
                      field_text(report, "host"), field_text(report, "title"));
        text_add_indented(out, "  ", field_text(report, "conclusion"));
        told = add_sequel(ledger, field_text(report, "episode"), out, error);
    }
    return told;
}
