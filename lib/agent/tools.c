#include "agent/tools.h"

#include "agent/brief.h"
#include "approve/freeze.h"
#include "base/clock.h"
#include "base/text.h"
#include "config/work.h"
#include "probe/casefile.h"
#include "probe/reach.h"
#include "probe/runbook.h"
#include "snapshot/snapshot.h"
#include "json/field.h"

#include <stdlib.h>

/* A second look is how a trend is measured; a third of the same is a loop. */
enum { MOST_ALIKE = 2, DEFAULT_LINES = 200, MOST_LINES = 1000 * 1000 * 1000, NAME_LIMIT = 64 };

/* One use of a tool. */
struct use {
    const struct toolbox *toolbox;
    const json_t *request;
    const json_t *input;
    struct process_result result;
    struct buffer refusal; /* Empty unless it was refused. */
};

static void use_release(struct use *use) {
    process_result_release(&use->result);
    buffer_release(&use->refusal);
}

static int64_t time_allowed(const struct toolbox *toolbox) {
    const int64_t left = toolbox->deadline - clock_elapsed();
    const int64_t usual = reach_command_timeout(toolbox->inquiry->config);
    return usual > 0 && usual < left ? usual : left > 0 ? left : 1;
}

static void run_sandboxed(struct use *use, const char *const *argv) {
    venue_run(use->toolbox->inquiry->venue, argv, time_allowed(use->toolbox), &use->result);
}

static void use_shell(struct use *use) {
    venue_shell(use->toolbox->inquiry->venue, use->toolbox->policy,
                field_text(use->input, "command"), time_allowed(use->toolbox), &use->result,
                &use->refusal);
}

/* Small models often write a number as a string. */
static long long count_in(const json_t *input, const char *key, long long absent) {
    const json_t *value = json_object_get(input, key);
    const double count =
        json_is_string(value) ? strtod(json_string_value(value), NULL) : json_number_value(value);
    return (count >= 1 || count <= -1) && count < MOST_LINES && count > -MOST_LINES
               ? (long long)count
               : absent;
}

static void use_read_file(struct use *use) {
    const long long from = count_in(use->input, "from", 1);
    const long long last = from + llabs(count_in(use->input, "lines", DEFAULT_LINES)) - 1;
    const char *path = field_text(use->input, "path");
    AUTO_FREE char *range =
        from < 0 ? xformat("%lld", -from) : xformat("%lld,%lldp;%lldq", from, last, last);
    run_sandboxed(use, from < 0 ? (const char *[]){"tail", "-n", range, "--", path, NULL}
                                : (const char *[]){"sed", "-n", range, "--", path, NULL});
}

static void use_search_files(struct use *use) {
    const char *names = field_text(use->input, "names");
    AUTO_FREE char *include = xformat("--include=%s", *names != '\0' ? names : "*");
    run_sandboxed(use, (const char *[]){"grep", "-rnIE", "-D", "skip", include, "-e",
                                        field_text(use->input, "pattern"), "--",
                                        field_text(use->input, "path"), NULL});
}

static void use_snapshot(struct use *use) {
    const json_t *focus = json_object_get(use->input, "focus");
    AUTO_FREE char *number = xformat("%lld", (long long)json_integer_value(focus));
    venue_snapshot(use->toolbox->inquiry->venue, field_text(use->input, "part"),
                   json_is_integer(focus) ? number : field_text(use->input, "focus"), &use->result);
}

static void use_cases(struct use *use) {
    const struct inquiry *inquiry = use->toolbox->inquiry;
    const char *query = field_text(use->input, "query");
    AUTO_FREE char *own =
        xformat("%s %s", field_text(inquiry->event, "rule"), field_text(inquiry->event, "title"));
    struct error error;
    if (casefile_search(inquiry->ledger, *query != '\0' ? query : own, &use->result.output, &error))
        return;
    use->result.exit_status = error.status;
    buffer_add_text(&use->result.errors, error.message);
}

static void use_runbook(struct use *use) {
    struct error error;
    if (!runbook_page(use->toolbox->runbooks, field_text(use->input, "name"),
                      field_text(use->input, "file"), count_in(use->input, "from", 1),
                      brief_output_limit(use->toolbox->inquiry->config), &use->result.output,
                      &error))
        buffer_add_text(&use->refusal, error.message);
}

static const json_t *find_delegated(const struct use *use) {
    const json_t *outcome;
    size_t i;
    json_array_foreach (use->toolbox->delegated, i, outcome) {
        if (json_object_get(outcome, "request") == use->request)
            return outcome;
    }
    return NULL;
}

/* The roles of one turn have already worked, side by side. */
static void use_delegate(struct use *use) {
    const json_t *outcome = find_delegated(use);
    buffer_add_text(&use->refusal, outcome != NULL ? field_text(outcome, "refusal")
                                                   : "the investigation was stopped");
    buffer_add_text(&use->result.output, field_text(outcome, "output"));
    buffer_add_text(&use->result.errors, field_text(outcome, "errors"));
    use->result.exit_status = use->result.errors.length > 0 ? EX_TEMPFAIL : 0;
    use->result.duration = field_integer(outcome, "duration_ms");
}

static const struct tool {
    const char *name;
    void (*use)(struct use *use);
    const char *description;
    struct parameter {
        const char *name;
        const char *type;
        bool required;
        const char *description;
    } parameters[3];
} tools[] = {
    {"shell",
     use_shell,
     "Runs a read-only shell command. Pipes and loops work. Nothing carries over to the next call.",
     {{"command", "string", true, "The command line."}}},
    {"read_file",
     use_read_file,
     "Gives some lines of a text file.",
     {{"path", "string", true, "An absolute path."},
      {"from", "integer", false, "The first line, counting from 1; or -N for the last N lines."},
      {"lines", "integer", false, "How many; 200 unless given."}}},
    {"search_files",
     use_search_files,
     "Finds the lines that match, in a file or under a folder.",
     {{"pattern", "string", true, "A POSIX extended regular expression."},
      {"path", "string", true, "An absolute path."},
      {"names", "string", false, "Only files whose names match this glob."}}},
    {"snapshot",
     use_snapshot,
     "Shows what the sandbox hides from lsof, ss and /proc: processes by memory and CPU, open "
     "descriptors with deleted files, or sockets with their owners.",
     {{"part", "string", true, "One of: " SNAPSHOT_PARTS},
      {"focus", "string", false, "A pid, port, name or path to narrow it to."}}},
    {"cases",
     use_cases,
     "Searches earlier investigations: what was concluded, and whether the fix held. They tell of "
     "the past, so check that it is so again.",
     {{"query", "string", false, "Words to look for; by default, this alert's."}}},
    {"runbook",
     use_runbook,
     "Gives the text of a runbook, or of one of its other files.",
     {{"name", "string", true, "As listed in your instructions."},
      {"file", "string", false, "A file that the runbook names, such as references/errors.md."},
      {"from", "integer", false, "The first line, counting from 1."}}},
    {DELEGATE_TOOL,
     use_delegate,
     "Gives a task to a role, which sees the alert and the task and nothing else of your work. "
     "Tasks given in one turn run side by side. Cite the calls that it names, never its words.",
     {{"role", "string", true, "As listed in your instructions."},
      {"task", "string", true, "What it should find out, with all that it needs to know."}}},
};

static json_t *schema_of(const struct tool *tool) {
    json_t *properties = json_object(), *required = json_array();
    for (size_t i = 0; i < COUNT(tool->parameters) && tool->parameters[i].name != NULL; i++) {
        const struct parameter *parameter = &tool->parameters[i];
        json_object_set_new(properties, parameter->name,
                            json_pack("{s:s, s:s}", "type", parameter->type, "description",
                                      parameter->description));
        if (parameter->required)
            json_array_append_new(required, json_string(parameter->name));
    }
    return json_pack("{s:s, s:o, s:o}", "type", "object", "properties", properties, "required",
                     required);
}

char *tools_names(void) {
    AUTO_LIST names = {0};
    for (size_t i = 0; i < COUNT(tools); i++)
        list_add(&names, tools[i].name);
    return list_join(&names, " ");
}

static bool may_write(const struct toolbox *toolbox, const struct tool *tool) {
    return tool->use == use_shell && config_work(toolbox->inquiry->config) != NULL;
}

static const char *description_of(const struct toolbox *toolbox, const struct tool *tool) {
    return may_write(toolbox, tool) ? "Runs a shell command, which may make a routine change. Name "
                                      "each file that it moves or removes. No state of the shell "
                                      "carries over to the next call."
                                    : tool->description;
}

json_t *tools_offered(const struct toolbox *toolbox) {
    json_t *offered = json_array();
    for (size_t i = 0; i < COUNT(tools); i++)
        json_array_append_new(offered, json_pack("{s:s, s:s, s:o}", "name", tools[i].name,
                                                 "description", description_of(toolbox, &tools[i]),
                                                 "schema", schema_of(&tools[i])));
    mcp_add_tools(toolbox->mcp, offered);
    for (size_t i = json_array_size(offered); i > 0; i--) {
        const char *name = field_text(json_array_get(offered, i - 1), "name");
        if (!role_has_tool(toolbox->role, name) ||
            (text_is(name, DELEGATE_TOOL) && toolbox->delegated == NULL))
            json_array_remove(offered, i - 1);
    }
    return offered;
}

static void use_server(struct use *use) {
    mcp_call(use->toolbox->mcp, field_text(use->request, "name"), use->input,
             time_allowed(use->toolbox), &use->result);
}

static bool is_offered(const struct toolbox *toolbox, const char *name) {
    json_auto_t *offered = tools_offered(toolbox);
    for (size_t i = 0; i < json_array_size(offered); i++) {
        if (field_is(json_array_get(offered, i), "name", name))
            return true;
    }
    return false;
}

static const struct tool *find_built_in(const char *name) {
    for (size_t i = 0; i < COUNT(tools); i++) {
        if (text_is(tools[i].name, name))
            return &tools[i];
    }
    return NULL;
}

/* A member that the tool does not take had no part in the result, and is often a model's remark. */
static json_t *input_used(const char *name, const json_t *input) {
    const struct tool *tool = find_built_in(name);
    if (tool == NULL || !json_is_object(input))
        return json_incref((json_t *)input);
    json_t *used = json_object();
    for (size_t i = 0; i < COUNT(tool->parameters) && tool->parameters[i].name != NULL; i++)
        field_copy(used, input, tool->parameters[i].name);
    return used;
}

/* NULL, with the use refused, if there is no such tool or its input is unfit. */
static const struct tool *find_tool(const char *name, struct use *use) {
    static const struct tool served = {.use = use_server};
    const struct tool *tool = find_built_in(name);
    if (tool == NULL)
        tool = &served;
    if (!is_offered(use->toolbox, name)) {
        buffer_add_text(&use->refusal, "there is no such tool; use one of those offered");
        return NULL;
    }
    if (!json_is_object(use->input)) {
        buffer_add_text(&use->refusal, "the input was not a JSON object");
        return NULL;
    }
    for (size_t i = 0; i < COUNT(tool->parameters); i++) {
        const struct parameter *parameter = &tool->parameters[i];
        if (parameter->required && *field_text(use->input, parameter->name) == '\0') {
            buffer_printf(&use->refusal, "the input needs \"%s\", as a string", parameter->name);
            return NULL;
        }
    }
    return tool;
}

/* Counts this conversation's earlier calls that were the same, and gives the label of the latest.
 */
static int count_alike(const struct toolbox *toolbox, const json_t *members, const char **label) {
    json_auto_t *input =
        redact_tree(&toolbox->inquiry->redactor, json_object_get(members, "input"));
    const json_t *call;
    size_t i;
    int count = 0;
    json_array_foreach (toolbox->made, i, call) {
        if (!field_is(call, "what", field_text(members, "what")) ||
            !json_equal(json_object_get(call, "input"), input))
            continue;
        if (++count <= MOST_ALIKE)
            *label = field_text(call, "label");
    }
    return count;
}

static json_t *make_result(const struct inquiry *inquiry, const json_t *call, const char *id,
                           const char *alike) {
    const bool refused = json_is_true(json_object_get(call, "refused"));
    AUTO_FREE char *advice = venue_advice(inquiry->venue, field_text(call, "errors"));
    AUTO_BUFFER text = {0};
    brief_add_result(&text, inquiry->config, call);
    if (advice != NULL)
        buffer_printf(&text, "\n[The report will say this for you: %s]", advice);
    if (alike != NULL)
        buffer_printf(&text,
                      "\n[You already made this same call, as %s. Do not repeat it: try "
                      "something different, or give the report.]",
                      alike);
    return json_pack("{s:s, s:o, s:b}", "id", id, "text", tree_string(text.data), "failed",
                     refused);
}

/* Whatever the model goes on to say, the person who signed must hear what was left undone. */
static bool use_to_write(const struct tool *tool, struct use *use, const json_t *shown,
                         struct error *error) {
    struct inquiry *inquiry = use->toolbox->inquiry;
    struct error frozen;
    if (!inquiry_add_intent(inquiry, shown, error))
        return false;
    if (freeze_check(inquiry->ledger, &frozen))
        tool->use(use);
    else
        buffer_add_text(&use->refusal, frozen.message);
    if (use->refusal.length > 0) {
        AUTO_FREE char *sentence = xformat("A command was refused: %s.", use->refusal.data);
        inquiry_note_unknown(inquiry, sentence);
    }
    return true;
}

bool tools_answer(struct toolbox *toolbox, const json_t *request, const char *refusal,
                  json_t *results, struct error *error) {
    struct inquiry *inquiry = toolbox->inquiry;
    AUTO(use_release)
    struct use use = {
        .toolbox = toolbox, .request = request, .input = json_object_get(request, "input")};
    AUTO_FREE char *name = xformat("%.*s", NAME_LIMIT, field_text(request, "name"));
    json_auto_t *members =
        json_pack("{s:o, s:o, s:s}", "what", tree_string(name), "input",
                  input_used(name, use.input), "request", field_text(request, "id"));
    const char *alike = NULL;
    if (toolbox->role != NULL)
        field_set_text(members, "role", toolbox->role->name);
    if (find_delegated(&use) != NULL) /* It has been paid for, however late it is now. */
        refusal = NULL;
    else if (count_alike(toolbox, members, &alike) >= MOST_ALIKE && refusal == NULL) {
        refusal = REFUSED_AS_REPEAT;
        toolbox->repeats++;
    }
    const struct tool *tool = refusal == NULL ? find_tool(name, &use) : NULL;
    if (tool != NULL) {
        json_auto_t *shown = redact_tree(&inquiry->redactor, members);
        AUTO_FREE char *summary = call_summary(shown);
        inquiry_wait(inquiry, summary);
        if (!may_write(toolbox, tool))
            tool->use(&use);
        else if (!use_to_write(tool, &use, shown, error))
            return false;
    }
    if (refusal != NULL || use.refusal.length > 0) {
        field_set_text(members, "reason", refusal != NULL ? refusal : use.refusal.data);
        use.result.exit_status = EX_NOPERM;
    }
    if (!inquiry_add_call(inquiry, members, &use.result, error))
        return false;
    json_t *call = json_array_get(inquiry->calls, json_array_size(inquiry->calls) - 1);
    json_array_append(toolbox->made, call);
    json_array_append_new(results, make_result(inquiry, call, field_text(request, "id"), alike));
    return true;
}
