#include "agent/builtin.h"

#include "agent/brief.h"
#include "base/clock.h"
#include "base/text.h"
#include "config/work.h"
#include "probe/casefile.h"
#include "probe/reach.h"
#include "probe/runbook.h"
#include "snapshot/snapshot.h"
#include "json/field.h"

#include <stdlib.h>

enum { DEFAULT_LINES = 200, MOST_LINES = 1000 * 1000 * 1000 };

void use_release(struct use *use) {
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

const json_t *use_delegated(const struct use *use) {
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
    const json_t *outcome = use_delegated(use);
    buffer_add_text(&use->refusal, outcome != NULL ? field_text(outcome, "refusal")
                                                   : "the investigation was stopped");
    buffer_add_text(&use->result.output, field_text(outcome, "output"));
    buffer_add_text(&use->result.errors, field_text(outcome, "errors"));
    use->result.exit_status = use->result.errors.length > 0 ? EX_TEMPFAIL : 0;
    use->result.duration = field_integer(outcome, "duration_ms");
}

static void use_server(struct use *use) {
    mcp_call(use->toolbox->mcp, field_text(use->request, "name"), use->input,
             time_allowed(use->toolbox), &use->result);
}

const struct tool tool_of_server = {.use = use_server};

static const struct tool tools[] = {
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

bool builtin_may_write(const struct toolbox *toolbox, const struct tool *tool) {
    return tool->use == use_shell && config_work(toolbox->inquiry->config) != NULL;
}

static const char *description_of(const struct toolbox *toolbox, const struct tool *tool) {
    return builtin_may_write(toolbox, tool)
               ? "Runs a shell command, which may make a routine change. Name "
                 "each file that it moves or removes. No state of the shell "
                 "carries over to the next call."
               : tool->description;
}

const struct tool *builtin_find(const char *name) {
    for (size_t i = 0; i < COUNT(tools); i++) {
        if (text_is(tools[i].name, name))
            return &tools[i];
    }
    return NULL;
}

void builtin_add_tools(const struct toolbox *toolbox, json_t *offered) {
    for (size_t i = 0; i < COUNT(tools); i++)
        json_array_append_new(offered, json_pack("{s:s, s:s, s:o}", "name", tools[i].name,
                                                 "description", description_of(toolbox, &tools[i]),
                                                 "schema", schema_of(&tools[i])));
}
