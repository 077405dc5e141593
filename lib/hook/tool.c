#include "hook/tool.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "danger/patch.h"

#include <ctype.h>

#define COMMAND_KEYS "command cmd script"
#define PATH_KEYS                                                                                  \
    "filepath path paths notebookpath absolutepath file filename targetfile source destination"

static const struct {
    const char *name;
    const char *aliases;
} tools[] = {
    [TOOL_NONE] = {"", ""},
    [TOOL_SHELL] = {"shell", "bash sh shell powershell monitor runshellcommand execcommand "
                             "shellcommand localshell runcommand runterminalcmd terminal"},
    [TOOL_READ] = {"read", "read readfile readmanyfiles notebookread viewimage view"},
    [TOOL_SEARCH] = {"search", "grep glob ls listdirectory listdir grepsearch grepfiles "
                               "searchfilecontent search lsp"},
    [TOOL_WRITE] = {"write", "write writefile createfile"},
    [TOOL_EDIT] = {"edit", "edit multiedit notebookedit replace editfile strreplace"},
    [TOOL_PATCH] = {"patch", "applypatch patch"},
    [TOOL_WEB] = {"web", "webfetch websearch googlewebsearch"},
    [TOOL_SPAWN] = {"spawn", "agent task spawnagent collaborationspawnagent invokeagent"},
    [TOOL_PLAN] = {"plan", "todowrite todoread writetodos updateplan askuserquestion askuser "
                           "requestuserinput enterplanmode exitplanmode toolsearch skill "
                           "activateskill taskcreate taskupdate tasklist taskget taskoutput "
                           "bashoutput waitagent updatetopic"},
    [TOOL_MCP] = {"mcp", ""},
    [TOOL_OTHER] = {"other", ""},
};

const char *hook_tool_name(enum hook_tool tool) {
    return tools[tool].name;
}

static bool name_is_first(const char *name, const char *aliases) {
    for (; *name != '\0'; name++) {
        if (*name != '_' && *name != '-' &&
            (*aliases == ' ' || tolower((unsigned char)*name) != *aliases++))
            return false;
    }
    return *aliases == ' ' || *aliases == '\0';
}

static const char *next_alias(const char *aliases) {
    aliases += strcspn(aliases, " ");
    return aliases + (*aliases == ' ');
}

bool hook_name_is(const char *name, const char *aliases) {
    while (*aliases != '\0' && !name_is_first(name, aliases))
        aliases = next_alias(aliases);
    return *aliases != '\0';
}

static const char *find_key(const json_t *object, const char *aliases) {
    for (; *aliases != '\0'; aliases = next_alias(aliases)) {
        const char *key;
        json_t *value;
        json_object_foreach ((json_t *)object, key, value) {
            if (!json_is_null(value) && name_is_first(key, aliases))
                return key;
        }
    }
    return NULL;
}

const json_t *hook_member(const json_t *object, const char *aliases) {
    return json_object_get(object, find_key(object, aliases));
}

const char *hook_member_text(const json_t *object, const char *aliases) {
    const json_t *member = hook_member(object, aliases);
    return json_is_string(member) ? json_string_value(member) : "";
}

static const json_t *keep_tree(struct hook_event *event, json_t *tree) {
    json_array_append_new(event->kept, tree);
    return tree;
}

const char *hook_keep(struct hook_event *event, const char *text) {
    return json_string_value(keep_tree(event, tree_string(text)));
}

/* The model writes the input, and a "Command" beside "command" is not the one that runs. */
static const char *find_command_key(const json_t *input) {
    return json_is_string(json_object_get(input, "command")) ? "command"
                                                             : find_key(input, COMMAND_KEYS);
}

const char *hook_command_key(const struct hook_event *event) {
    const char *key = find_command_key(event->input);
    return json_is_string(json_object_get(event->input, key)) ? key : NULL;
}

static enum hook_tool tool_called(const char *name) {
    if (text_starts(name, "mcp_"))
        return TOOL_MCP;
    const char *dot = strrchr(name, '.'); /* As in "functions.exec_command". */
    size_t tool = TOOL_SHELL;
    while (tool < TOOL_OTHER && !hook_name_is(dot != NULL ? dot + 1 : name, tools[tool].aliases))
        tool++;
    return *name == '\0' ? TOOL_NONE : (enum hook_tool)tool;
}

/* A function call's arguments may be JSON in a string, and a free-form tool's are just text. */
static const json_t *input_of(struct hook_event *event, const json_t *given) {
    if (!json_is_string(given))
        return given;
    json_auto_t *parsed = tree_parse(json_string_value(given));
    return keep_tree(event, json_is_object(parsed) ? json_incref(parsed)
                                                   : json_pack("{s:O}", "command", given));
}

static bool read_command(struct hook_event *event, struct error *error) {
    const json_t *command = json_object_get(event->input, find_command_key(event->input));
    AUTO_FREE char *folder =
        path_from(event->cwd, hook_member_text(event->input, "dirpath workdir directory cwd"));
    if (hook_member(event->input, "dirpath workdir directory cwd") != NULL)
        event->folder = hook_keep(event, folder);
    if (json_is_string(command)) {
        event->command = json_string_value(command);
        return true;
    }
    AUTO_LIST argv = {0};
    if (!tree_to_list(command, &argv) || argv.count == 0)
        return fail(error, EX_DATAERR, "bad payload: the shell tool has no command");
    AUTO_FREE char *line = words_for_shell(argv.items);
    event->command = hook_keep(event, line);
    return true;
}

static void read_paths(struct hook_event *event) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)event->input, key, value) {
        if (hook_name_is(key, PATH_KEYS) && !tree_to_list(value, &event->paths) &&
            json_string_length(value) > 0)
            list_add(&event->paths, json_string_value(value));
    }
    if (event->tool == TOOL_PATCH)
        patch_paths(hook_member_text(event->input, "command patch input diff"), &event->paths);
}

bool hook_tool_read(struct hook_event *event, struct error *error) {
    const json_t *call = hook_member(event->payload, "toolcall tooluse tool");
    call = json_is_object(call) ? call : event->payload;
    event->call_id = hook_member_text(call, call == event->payload ? "tooluseid toolcallid callid"
                                                                   : "id callid");
    if (json_is_object(hook_member(call, "function")))
        call = hook_member(call, "function");
    event->tool_name = hook_member_text(call, "toolname tool name");
    event->tool = tool_called(event->tool_name);
    const json_t *input = input_of(
        event, hook_member(call, "toolinput input arguments args toolargs parameters params"));
    if (event->tool == TOOL_NONE)
        return fail(error, EX_DATAERR, "bad payload: it names no tool");
    if (input != NULL && !json_is_object(input))
        return fail(error, EX_DATAERR, "bad payload: the tool's input is not an object");
    event->input = input != NULL ? input : event->input;
    if (event->tool == TOOL_SHELL)
        return read_command(event, error);
    if (event->tool == TOOL_SPAWN) {
        event->task = hook_member_text(event->input, "prompt message task");
        event->agent_type = hook_member_text(event->input, "subagenttype agenttype agentname");
    }
    read_paths(event);
    const bool changes = hook_event_changes_files(event);
    return !changes || event->paths.count > 0 ||
           fail(error, EX_DATAERR, "bad payload: it does not say which file is changed");
}
