/* Each thing that a payload may say is looked for under every name that some sender gives it. */
#include "hook/event.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "hook/tool.h"

#include <ctype.h>
#include <stdlib.h>

struct naming {
    const char *name;
    const char *aliases; /* As hook_name_is takes them. */
};

static const struct naming providers[] = {
    [PROVIDER_UNKNOWN] = {"agent", ""},
    [PROVIDER_CLAUDE] = {"claude", "claude claudecode"},
    [PROVIDER_CODEX] = {"codex", "codex codexcli"},
    [PROVIDER_GEMINI] = {"gemini", "gemini geminicli"},
};

static const struct naming kinds[] = {
    [ON_OTHER] = {"other", ""},
    [ON_SESSION_START] = {"session-start", "sessionstart"},
    [ON_SESSION_END] = {"session-end", "sessionend"},
    [ON_PROMPT] = {"prompt", "userpromptsubmit beforeagent prompt"},
    [ON_BEFORE_TOOL] = {"before-tool", "pretooluse beforetool pretool"},
    [ON_PERMISSION] = {"permission", "permissionrequest permission"},
    [ON_AFTER_TOOL] = {"after-tool", "posttooluse posttoolusefailure aftertool posttool"},
    [ON_SUBAGENT_START] = {"subagent-start", "subagentstart"},
    [ON_SUBAGENT_STOP] = {"subagent-stop", "subagentstop"},
    [ON_NOTIFICATION] = {"notification", "notification"},
    [ON_STOP] = {"stop", "stop afteragent"},
};

static size_t find_naming(const struct naming *table, size_t count, const char *name) {
    while (--count > 0 && !hook_name_is(name, table[count].aliases))
        continue;
    return count;
}

enum hook_provider hook_provider_find(const char *name) {
    return (enum hook_provider)find_naming(providers, COUNT(providers), name);
}

const char *hook_provider_name(enum hook_provider provider) {
    return providers[provider].name;
}

const char *hook_kind_name(enum hook_kind kind) {
    return kinds[kind].name;
}

static enum hook_provider guess_provider(const struct hook_event *event) {
    const json_t *payload = event->payload;
    if (*hook_member_text(payload, "provider") != '\0')
        return hook_provider_find(hook_member_text(payload, "provider"));
    if (hook_name_is(event->name, "beforetool aftertool beforeagent afteragent"))
        return PROVIDER_GEMINI;
    if (json_object_get(payload, "hook_event_name") == NULL)
        return PROVIDER_UNKNOWN;
    if (json_object_get(payload, "turn_id") != NULL)
        return PROVIDER_CODEX;
    return json_object_get(payload, "timestamp") != NULL ? PROVIDER_GEMINI : PROVIDER_CLAUDE;
}

static void add_output(struct buffer *out, const json_t *response) {
    static const char *const members[] = {"llmcontent", "output", "stdout",  "stderr",
                                          "content",    "text",   "message", "error"};
    if (json_string_length(response) > 0)
        buffer_printf(out, "%s%s", out->length > 0 ? "\n" : "", json_string_value(response));
    for (size_t i = 0; i < json_array_size(response); i++)
        add_output(out, json_array_get(response, i));
    for (size_t i = 0; json_is_object(response) && i < COUNT(members); i++)
        add_output(out, hook_member(response, members[i]));
}

/* Only at the start of a line, and where each provider puts it: output may quote such words. */
static int exit_status_in(const char *output, enum hook_provider provider) {
    static const char *const leads[] = {"Exit code ",
                                        "Exit code: ", "Exit Code: ", "Process exited with code "};
    int status = -1;
    for (const char *line = output; *line != '\0' && !text_starts(line, "Output:\n");) {
        for (size_t i = 0; i < COUNT(leads); i++) {
            if (text_starts(line, leads[i]) && isdigit((unsigned char)line[strlen(leads[i])]))
                status = (int)(strtol(line + strlen(leads[i]), NULL, 10) & 0xff);
        }
        if (provider == PROVIDER_CLAUDE)
            break;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return status;
}

static void read_outcome(struct hook_event *event) {
    const json_t *response =
        hook_member(event->payload, "toolresponse tooloutput response output result");
    const json_t *failure = hook_member(event->payload, "error");
    AUTO_BUFFER output = {0};
    add_output(&output, failure);
    add_output(&output, response);
    event->output = hook_keep(event, buffer_text(&output));
    const json_t *status = hook_member(response, "exitcode returncode exitstatus");
    status = status != NULL ? status : hook_member(event->payload, "exitcode");
    if (json_is_integer(status))
        event->exit_status = (int)json_integer_value(status);
    else if (event->tool == TOOL_SHELL)
        event->exit_status = exit_status_in(event->output, event->provider);
    if (event->exit_status > 0 || failure != NULL || hook_member(response, "error") != NULL ||
        hook_name_is(event->name, "posttoolusefailure") ||
        json_is_true(hook_member(response, "iserror")) ||
        json_is_false(hook_member(response, "success")))
        event->outcome = OUTCOME_FAILED;
    else if (field_is(response, "status", "async_launched") ||
             (event->provider == PROVIDER_CODEX && event->exit_status < 0))
        event->outcome = OUTCOME_UNKNOWN;
    else
        event->outcome = OUTCOME_WORKED;
}

static bool read_object(struct hook_event *event, const char *text, size_t length,
                        struct error *error) {
    if (length > HOOK_PAYLOAD_LIMIT)
        return fail(error, EX_DATAERR, "the payload is longer than the limit of 16 MiB");
    AUTO_BUFFER plain = {0};
    buffer_add(&plain, text, length);
    utf8_convert(&plain);
    AUTO_SCANNER scanner = {0};
    const char *fault = scan_whole(&scanner, buffer_text(&plain), plain.length);
    if (fault != NULL || !node_is(scanner.nodes, NODE_OBJECT))
        return fail(error, EX_DATAERR, "bad payload: %s", fault ? fault : "not a JSON object");
    event->payload = tree_from_node(scanner.nodes);
    return true;
}

static void read_context(struct hook_event *event) {
    const json_t *payload = event->payload;
    event->name = hook_member_text(payload, "hookeventname event eventname hookevent");
    event->kind = (enum hook_kind)find_naming(kinds, COUNT(kinds), event->name);
    event->session = hook_member_text(payload, "sessionid session threadid");
    event->agent_type = hook_member_text(payload, "agenttype subagenttype");
    event->task = hook_member_text(payload, "prompt task");
    event->output = hook_member_text(payload, "lastassistantmessage promptresponse");
    const char *cwd = hook_member_text(payload, "cwd workingdirectory");
    AUTO_FREE char *here = *cwd == '/' ? xstrdup(cwd) : path_absolute(*cwd != '\0' ? cwd : ".");
    event->cwd = event->folder = hook_keep(event, here);
}

bool hook_event_parse(struct hook_event *event, const char *text, size_t length,
                      enum hook_provider provider, struct error *error) {
    *event = (struct hook_event){.provider = provider, .exit_status = -1, .kept = json_array()};
    json_array_append_new(event->kept, json_object());
    event->input = json_array_get(event->kept, 0);
    event->tool_name = event->call_id = event->command = "";
    const bool is_object = read_object(event, text, length, error);
    read_context(event);
    if (!is_object)
        return false;
    if (provider == PROVIDER_UNKNOWN)
        event->provider = guess_provider(event);
    const bool is_whole = hook_tool_read(event, error);
    if (*event->name == '\0' && event->tool == TOOL_NONE)
        return fail(error, EX_DATAERR, "bad payload: it names no event and no tool");
    if (*event->name == '\0')
        event->kind = ON_BEFORE_TOOL;
    /* The providers have events that are none of our business; a neutral one may be mistyped. */
    if (event->kind == ON_OTHER && event->tool != TOOL_NONE &&
        json_object_get(event->payload, "hook_event_name") == NULL)
        return fail(error, EX_DATAERR, "bad payload: it names a tool, and an unknown event");
    if (event->kind == ON_AFTER_TOOL)
        read_outcome(event);
    /* Repaired, it is no longer what would run. */
    if (hook_event_is_gate(event) && strstr(event->command, UTF8_REPLACEMENT) != NULL &&
        memmem(text, length, "\\u0000", strlen("\\u0000")) != NULL)
        return fail(error, EX_DATAERR, "bad payload: the command holds a NUL");
    return is_whole || !hook_event_is_gate(event);
}

void hook_event_release(struct hook_event *event) {
    list_release(&event->paths);
    json_decref(event->payload);
    json_decref(event->kept);
    event->payload = event->kept = NULL;
}
