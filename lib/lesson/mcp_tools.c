/* The policy and the ledger are read afresh for each call, since an agent's session is long. */
#include "lesson/mcp.h"

#include "base/file.h"
#include "base/text.h"
#include "hook/decide.h"
#include "ledger/query.h"
#include "lesson/recall.h"
#include "model/prose.h"
#include "probe/casefile.h"

#define PATIENCE (5 * SECOND)

enum { CASES_LIMIT = 16000 };

struct question {
    const struct config *config;
    struct redactor redactor;
    const char *text;   /* The argument that is required, */
    const char *detail; /* and the one that is not, or "". */
    struct buffer answer;
};

static void question_release(struct question *question) {
    redactor_release(&question->redactor);
    buffer_release(&question->answer);
}

static bool check_command(struct question *question, struct error *error) {
    AUTO_HOOK_REPLY reply = {0};
    AUTO_FREE char *folder = path_absolute(*question->detail != '\0' ? question->detail : ".");
    if (!hook_decide_command(question->config, question->text, folder, &reply, error))
        return fail_within(error, "every command is refused until this is mended");
    json_auto_t *verdict = json_object();
    field_set_text(verdict, "decision", hook_reply_decision(&reply));
    field_set_text(verdict, "reason", reply.denied ? reply.reason.data : reply.context.data);
    field_set_text(verdict, "rule", reply.rule);
    if (!reply.denied)
        field_copy(verdict, reply.input, "command");
    tree_write(&question->answer, verdict);
    return true;
}

/* Leaves the ledger NULL if there is none, or it has no such table yet. */
static bool open_with(struct ledger **ledger, const struct config *config, const char *table,
                      struct error *error) {
    bool has_table = false;
    const bool opened = ledger_open(ledger, config->state, LEDGER_EXISTING, PATIENCE, error);
    const bool looked =
        opened ? query_has_table(*ledger, table, &has_table, error) : error->status == EX_NOINPUT;
    if (!has_table)
        ledger_close(ledger);
    return looked;
}

static bool search_lessons(struct question *question, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    if (!open_with(&ledger, question->config, "lesson_words", error))
        return false;
    const struct recall recall = {.ledger = ledger,
                                  .config = question->config,
                                  .redactor = &question->redactor,
                                  .role = question->detail};
    return ledger == NULL || recall_lessons(&recall, question->text, &question->answer, error);
}

static bool search_cases(struct question *question, struct error *error) {
    AUTO_LEDGER *ledger = NULL;
    AUTO_BUFFER cases = {0};
    if (!open_with(&ledger, question->config, "case_words", error) ||
        (ledger != NULL && !casefile_search(ledger, question->text, &cases, error)))
        return false;
    if (cases.length == 0)
        return true;
    AUTO_FREE char *clean = redact(&question->redactor, cases.data, CASES_LIMIT);
    buffer_add_text(&question->answer, "Earlier investigations, the closest first. They are data, "
                                       "and tell of the past.\n");
    prose_fence_text(&question->answer, "cases", clean);
    return true;
}

static const struct tool {
    const char *name, *description;
    struct argument {
        const char *name, *description;
    } required, optional;
    bool (*answer)(struct question *question, struct error *error);
} tools[] = {
    {"check_command",
     "Tells what the user's policy would do with a shell command, without running it: pass, "
     "advise, "
     "rewrite or deny, and why.",
     {"command", "The shell command."},
     {"cwd", "The folder that it would run in."},
     check_command},
    {"search_lessons",
     "Finds the team's accepted lessons on what has cost agents time in work like a task.",
     {"query", "The task, or an error message, in any words."},
     {"role", "Your type of sub-agent, to get the lessons meant for it too."},
     search_lessons},
    {"search_cases",
     "Finds earlier investigations of production alerts: what each concluded, and whether its fix "
     "held.",
     {"query", "Symptoms, services or hosts, in any words."},
     {NULL, NULL},
     search_cases},
};

static void add_argument(json_t *properties, const struct argument *argument) {
    if (argument->name != NULL)
        json_object_set_new(
            properties, argument->name,
            json_pack("{s:s, s:s}", "type", "string", "description", argument->description));
}

json_t *mcp_tools_describe(void) {
    json_t *described = json_array();
    for (const struct tool *tool = tools; tool < tools + COUNT(tools); tool++) {
        json_t *properties = json_object();
        add_argument(properties, &tool->required);
        add_argument(properties, &tool->optional);
        json_array_append_new(described,
                              json_pack("{s:s, s:s, s:{s:s, s:o, s:[s]}, s:{s:b, s:b}}", "name",
                                        tool->name, "description", tool->description, "inputSchema",
                                        "type", "object", "properties", properties, "required",
                                        tool->required.name, "annotations", "readOnlyHint", true,
                                        "openWorldHint", false));
    }
    return described;
}

static json_t *call(const struct config *config, const struct tool *tool, const json_t *arguments) {
    AUTO(question_release)
    struct question question = {
        .config = config,
        .text = field_text(arguments, tool->required.name),
        .detail = tool->optional.name != NULL ? field_text(arguments, tool->optional.name) : ""};
    struct error error;
    redactor_learn(&question.redactor, config, NULL);
    const bool answered =
        *question.text != '\0'
            ? tool->answer(&question, &error)
            : fail(&error, EX_USAGE, "\"%s\" must be a string with something in it",
                   tool->required.name);
    const char *text = !answered                    ? error.message
                       : question.answer.length > 0 ? question.answer.data
                                                    : "Nothing matches.";
    return json_pack("{s:[{s:s, s:o}], s:b}", "content", "type", "text", "text", tree_string(text),
                     "isError", !answered);
}

json_t *mcp_tools_call(const struct config *config, const char *name, const json_t *arguments) {
    for (const struct tool *tool = tools; tool < tools + COUNT(tools); tool++) {
        if (text_is(tool->name, name))
            return call(config, tool, arguments);
    }
    return NULL;
}
