#include "lesson/friction.h"

#include "base/text.h"
#include "ledger/spool.h"
#include "ledger/sql.h"
#include "lesson/lesson.h"
#include "record/record.h"

enum { DEFAULT_RECURS = 3 };

#define FIELD(name) "json_extract(line, '$." name "')"

/* With max(), SQLite takes the plain columns from the same row: the latest call of each group. */
#define TALLY                                                                                      \
    "SELECT max(position) AS latest, count(*) AS calls, count(DISTINCT " FIELD(                    \
        "session") "),"                                                                            \
                   " group_concat(DISTINCT " FIELD("provider") "), line"

/* instr spares most lines from being parsed. */
#define CALLS_WITH(text)                                                                           \
    " FROM records CROSS JOIN contents USING (position)"                                           \
    " WHERE kind = 'call' AND at >= ? AND instr(line, '" text                                      \
    "') AND " FIELD("provider") " NOT NULL"

enum column { LATEST, CALLS, SESSIONS, PROVIDERS, LINE, LESSON, LESSON_STATE };

static json_t *friction_from(const struct rows *rows, const json_t *call, const char *type) {
    const json_t *input = json_object_get(call, "input");
    AUTO_LIST providers = {0};
    list_split(&providers, rows_text(rows, PROVIDERS), ",");
    list_sort(&providers);
    json_t *friction = record_new("friction", id_fresh().text);
    field_set_text(friction, "type", type);
    field_set_integer(friction, "count", rows_integer(rows, CALLS));
    field_set_integer(friction, "sessions", rows_integer(rows, SESSIONS));
    json_object_set_new(friction, "providers", tree_from_list(&providers));
    field_set_text(friction, "last_at", field_text(call, "at"));
    field_set_text(friction, "call", field_text(call, "id"));
    field_set_text(friction, "example",
                   field_text(input, *field_text(input, "command") != '\0' ? "command" : "path"));
    return friction;
}

bool friction_refusals(struct ledger *ledger, int64_t since, json_t *ranked, struct error *error) {
    const struct time_text start = time_format(since);
    AUTO_ROWS rows = sql_query(
        ledger,
        TALLY CALLS_WITH("\"refused\":true") " AND " FIELD("refused") " GROUP BY coalesce(" FIELD(
            "rule") ", " FIELD("reason") ")"
                                         " ORDER BY calls DESC, latest DESC",
        "t", start.text);
    while (rows_next(&rows)) {
        json_auto_t *call = tree_parse(rows_text(&rows, LINE));
        json_t *friction = friction_from(&rows, call, "refused");
        field_set_text(friction, "subject",
                       field_text(call, *field_text(call, "rule") != '\0' ? "rule" : "what"));
        field_set_text(friction, "detail", field_text(call, "reason"));
        json_array_append_new(ranked, friction);
    }
    return rows_end(&rows, error);
}

bool friction_failures(struct ledger *ledger, int64_t since, json_t *ranked, struct error *error) {
    const struct time_text start = time_format(since);
    AUTO_ROWS rows = sql_query(
        ledger,
        "SELECT tally.*, id, state FROM (" TALLY
            CALLS_WITH("\"symptom\":") " AND " FIELD("symptom") " NOT NULL GROUP BY " FIELD(
                "symptom") ") AS tally"
                           " LEFT JOIN lessons ON symptom = json_extract(tally.line, '$.symptom')"
                           " ORDER BY calls DESC, latest DESC",
        "t", start.text);
    while (rows_next(&rows)) {
        json_auto_t *call = tree_parse(rows_text(&rows, LINE));
        json_t *friction = friction_from(&rows, call, "failed");
        const bool has_lesson = *rows_text(&rows, LESSON) != '\0';
        field_copy(friction, call, "subject");
        field_set_text(friction, "detail", field_text(call, "failure"));
        field_copy(friction, call, "symptom");
        field_set_text(friction, "lesson", has_lesson ? rows_text(&rows, LESSON) : NULL);
        field_set_text(friction, "lesson_state",
                       has_lesson ? rows_text(&rows, LESSON_STATE) : NULL);
        json_array_append_new(ranked, friction);
    }
    return rows_end(&rows, error);
}

static bool draft(struct ledger *ledger, const json_t *friction, struct error *error) {
    AUTO_FREE char *text = xformat("`%s` has failed repeatedly with: %s",
                                   field_text(friction, "subject"), field_text(friction, "detail"));
    json_auto_t *lesson = record_new("lesson", id_fresh().text);
    field_set_text(lesson, "state", "draft");
    field_set_text(lesson, "text", text);
    json_object_set_new(lesson, "tags", json_array());
    field_set_text(lesson, "role", NULL);
    field_copy(lesson, friction, "symptom");
    field_copy(lesson, friction, "call");
    field_set_integer(lesson, "failures", field_integer(friction, "count"));
    return lesson_add(ledger, lesson, error);
}

/* A failure that says nothing, such as a grep that finds nothing, teaches nothing. */
static bool draft_recurring(struct ledger *ledger, int64_t recurs, struct error *error) {
    json_auto_t *failures = json_array();
    if (!friction_failures(ledger, clock_now() - FRICTION_PERIOD, failures, error))
        return false;
    const json_t *friction;
    size_t i;
    json_array_foreach (failures, i, friction) {
        if (field_integer(friction, "count") >= recurs && *field_text(friction, "lesson") == '\0' &&
            *field_text(friction, "detail") != '\0' && !draft(ledger, friction, error))
            return false;
    }
    return ledger_commit(ledger, error);
}

bool friction_catch_up(struct ledger **ledger, const struct config *config, enum ledger_mode mode,
                       struct error *error) {
    if (!spool_take_in(config->state, error))
        return false;
    if (!ledger_open(ledger, config->state, mode, LEDGER_PATIENCE, error)) {
        ledger_close(ledger);
        return error->status == EX_NOINPUT;
    }
    const int64_t recurs =
        config_number(config_find(config, "lessons", ""), "recurs", DEFAULT_RECURS);
    return lessons_prepare(*ledger, error) &&
           (recurs == 0 || draft_recurring(*ledger, recurs, error));
}
