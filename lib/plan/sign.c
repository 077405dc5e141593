#include "plan/sign.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/sshsig.h"
#include "base/terminal.h"
#include "base/text.h"
#include "plan/statement.h"
#include "record/record.h"
#include "record/story.h"

#include <stdio.h>
#include <unistd.h>

#define USUAL_LIFE (15 * MINUTE)

static void add_steps(struct buffer *text, const json_t *steps) {
    static const char *const notes[][2] = {
        {"host", "Host"}, {"risk", "Risk"}, {"blast_radius", "Touches"}, {"undo", "Undo"}};
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        buffer_printf(text, "%s%zu. ", i == 0 ? "\nSteps:\n" : "", i + 1);
        story_add_command(text, json_object_get(step, "argv"));
        buffer_add_byte(text, '\n');
        for (size_t j = 0; j < COUNT(notes); j++) {
            if (*field_text(step, notes[j][0]) != '\0')
                buffer_printf(text, "   %s: %s\n", notes[j][1], field_text(step, notes[j][0]));
        }
    }
}

/* A proposal holds its report's conclusion, so it is all that is needed where there is one. */
static bool add_findings(struct buffer *text, const json_t *records, struct error *error) {
    const json_t *chosen = NULL, *record;
    size_t i, reports = 0, proposals = 0;
    json_array_foreach (records, i, record) {
        reports += field_is(record, "kind", "report");
        proposals += field_is(record, "kind", "proposal");
        if (field_is(record, "kind", "proposal") ||
            (chosen == NULL && field_is(record, "kind", "report")))
            chosen = record;
    }
    if (chosen == NULL || reports > 1 || proposals > 1)
        return fail(error, EX_DATAERR,
                    "give one run's report or proposal, as \"show --json\" prints it, or text");
    buffer_printf(text, "Mend this: %s\n\nFound by %s %s:\n%s\n", field_text(chosen, "title"),
                  field_text(chosen, "kind"), field_text(chosen, "id"),
                  field_text(chosen, "conclusion"));
    add_steps(text, json_object_get(chosen, "steps"));
    return true;
}

static bool compose(const char *path, struct buffer *text, struct error *error) {
    AUTO_BUFFER input = {0};
    if (!plan_read_file(path, &input, error))
        return false;
    const char *start = text_trim(input.data);
    if (*start == '\0')
        return fail(error, EX_DATAERR, "the plan is empty");
    if (*start != '{') {
        for (const char *at = start; *at != '\0'; at++)
            buffer_add(text, at, !text_starts(at, "\r\n"));
        buffer_add_byte(text, '\n');
        return true;
    }
    json_auto_t *records = json_array();
    for (json_error_t syntax; *start != '\0'; start += strspn(start, " \t\r\n")) {
        if (json_array_append_new(records, json_loads(start, JSON_DISABLE_EOF_CHECK, &syntax)) != 0)
            return fail(error, EX_DATAERR, "it starts as JSON does, but: %s", syntax.text);
        start += syntax.position;
    }
    return add_findings(text, records, error);
}

static bool confirm(const struct statement *statement, int64_t life, struct error *error) {
    AUTO_BUFFER question = {0};
    buffer_printf(&question, "A plan for %s, to be begun within %s, once:\n\n", statement->node,
                  duration_format(life).text);
    text_add_indented(&question, "  | ", statement->text);
    buffer_add_text(&question, "\nA model will choose the commands, with all that the node may "
                               "write.\nSign this?");
    const enum consent consent = terminal_ask(question.data);
    if (consent == CONSENT_NO_TERMINAL)
        return fail(error, EX_USAGE,
                    "there is no terminal to ask on; read the plan, then give --yes");
    return consent == CONSENT_GIVEN || fail(error, EX_NOPERM, "not signed");
}

bool plan_sign(const struct plan_order *order, struct error *error) {
    int64_t life = USUAL_LIFE;
    if (order->key == NULL || order->node == NULL)
        return fail(error, EX_USAGE, "plan needs --node, the work node's name, and --key, yours");
    if (!statement_takes_name(order->node))
        return fail(error, EX_USAGE, "--node takes a name of letters, digits, dots and dashes");
    if (order->life != NULL && (!duration_parse(order->life, &life) || life < SECOND))
        return fail(error, EX_USAGE, "--life takes a duration, such as 30m");
    AUTO_BUFFER text = {0};
    if (!compose(order->path, &text, error))
        return false;
    json_auto_t *repaired = tree_string(text.data); /* Sign what JSON can carry. */
    struct statement statement = {.text = json_string_value(repaired)};
    if (strlen(statement.text) > PLAN_TEXT_LIMIT)
        return fail(error, EX_DATAERR, "the plan is longer than the limit of 64 KiB");
    snprintf(statement.node, sizeof statement.node, "%s", order->node);
    snprintf(statement.nonce, sizeof statement.nonce, "%s", sshsig_nonce().text);
    if (!order->yes && !confirm(&statement, life, error))
        return false;
    statement.expires = clock_now() + life;
    AUTO_FREE char *signed_text = statement_write(&statement);
    AUTO_BUFFER signature = {0};
    if (!sshsig_sign(order->key, PLAN_NAMESPACE, signed_text, &signature, error))
        return false;
    json_auto_t *plan = record_new("plan", id_fresh().text);
    field_set_text(plan, "statement", signed_text);
    field_set_text(plan, "signature", buffer_text(&signature));
    AUTO_FREE char *line = tree_text(plan);
    puts(line);
    return true;
}
