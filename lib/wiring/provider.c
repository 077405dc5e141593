#include "wiring/provider.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "json/field.h"

#include <stdlib.h>
#include <unistd.h>

#define PROGRAM "hook-guard"

/*
 * A hook that is missing or crashes lets the call through, and so does a silent status 2. The words
 * are only added to those cases: a refusal's own reason stays as it is.
 */
#define OR_REFUSE                                                                                  \
    " || { [ $? = 2 ] || echo 'hook-guard could not run; see hook-guard doctor' >&2; exit 2; }"

/* On other events a status of 2 would discard a prompt, or keep an agent from stopping. */
#define OR_GO_ON " || true"

const struct provider providers[] = {
    {.name = "claude",
     .folder = ".claude",
     .file = "settings.json",
     .variable = "CLAUDE_CONFIG_DIR",
     .gate = "PreToolUse",
     .other_events = "PostToolUse PostToolUseFailure SubagentStart SubagentStop",
     .post_events = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse "
                    "PostToolUseFailure Notification SubagentStart SubagentStop Stop StopFailure",
     .shell_tool = "Bash",
     .write_tool = "Write",
     .own_members = "{\"permission_mode\":\"default\",\"tool_use_id\":\"toolu_1\"}",
     .response = "{\"stdout\":\"/\",\"stderr\":\"\",\"interrupted\":false}",
     .timeout = 30},
    {.name = "codex",
     .folder = ".codex",
     .file = "hooks.json",
     .variable = "CODEX_HOME",
     .gate = "PreToolUse",
     .other_events = "PostToolUse SubagentStart SubagentStop",
     .post_events = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse "
                    "SubagentStart SubagentStop Stop",
     .shell_tool = "Bash",
     .write_tool = "apply_patch",
     .own_members = "{\"turn_id\":\"1\",\"transcript_path\":null,\"tool_use_id\":\"call_1\"}",
     .response = "\"/\"",
     .timeout = 30,
     .caveat =
         "Codex skips a new or changed hook until you trust it: start codex and type /hooks."},
    {.name = "gemini",
     .folder = ".gemini",
     .file = "settings.json",
     .variable = "GEMINI_CLI_HOME",
     .variable_is_home = true,
     .gate = "BeforeTool",
     .other_events = "AfterTool",
     .post_events = "SessionStart BeforeAgent BeforeTool Notification AfterTool AfterAgent",
     .shell_tool = "run_shell_command",
     .write_tool = "write_file",
     .own_members = "{\"timestamp\":\"2026-01-01T00:00:00.000Z\"}",
     .response = "{\"llmContent\":\"Output: /\",\"returnDisplay\":\"/\"}",
     .timeout = 30000,
     .takes_comments = true},
    {0},
};

char *provider_path(const struct provider *provider, const char *project) {
    const char *moved = project == NULL ? getenv(provider->variable) : NULL;
    const bool is_moved = moved != NULL && *moved != '\0';
    if (is_moved && !provider->variable_is_home)
        return path_from(moved, provider->file);
    AUTO_FREE char *folder = path_from(is_moved          ? moved
                                       : project != NULL ? project
                                                         : environment_home(),
                                       provider->folder);
    return path_from(folder, provider->file);
}

static void add_event(json_t *hooks, const struct provider *provider, const char *event,
                      const char *command, const char *fallback) {
    AUTO_FREE char *whole = xformat("%s%s", command, fallback);
    json_object_set_new(hooks, event,
                        json_pack("[{s:[{s:s, s:o, s:i}]}]", "hooks", "type", "command", "command",
                                  tree_string(whole), "timeout", provider->timeout));
}

json_t *provider_hooks(const struct provider *provider, const char *config_path) {
    AUTO_FREE char *program = path_beside_program(PROGRAM);
    AUTO_BUFFER command = {0};
    words_add_quoted(&command, program);
    if (config_path != NULL) {
        buffer_add_text(&command, " -c ");
        words_add_quoted(&command, config_path);
    }
    buffer_printf(&command, " --provider %s", provider->name);
    AUTO_LIST events = {0};
    list_split(&events, provider->other_events, " ");
    json_t *hooks = json_object();
    add_event(hooks, provider, provider->gate, command.data, OR_REFUSE);
    for (size_t i = 0; i < events.count; i++)
        add_event(hooks, provider, events.items[i], command.data, OR_GO_ON);
    return hooks;
}

json_t *provider_post_hooks(const struct provider *provider) {
    AUTO_FREE char *program = path_beside_program("hook-post");
    AUTO_LIST events = {0};
    list_split(&events, provider->post_events, " ");
    json_t *hooks = json_object();
    for (size_t i = 0; i < events.count; i++) {
        AUTO_BUFFER command = {0};
        words_add_quoted(&command, program);
        buffer_printf(&command, " %s", events.items[i]);
        add_event(hooks, provider, events.items[i], command.data, OR_GO_ON);
    }
    return hooks;
}

bool command_is_synced_post(const char *command) {
    if (!text_ends(command, OR_GO_ON))
        return false;
    AUTO_FREE char *head = xstrndup(command, strlen(command) - strlen(OR_GO_ON));
    AUTO_LIST words = {0};
    struct error ignored;
    return words_split(head, "", &words, &ignored) && words.count == 2 &&
           text_ends(words.items[0], "/hook-post");
}

static bool split_guard(const char *command, struct list *words) {
    struct error ignored;
    return words_split(command, "", words, &ignored) && words->count > 0 &&
           (text_is(words->items[0], PROGRAM) || text_ends(words->items[0], "/" PROGRAM));
}

bool command_is_synced(const char *command) {
    const char *fallback = text_ends(command, OR_REFUSE) ? OR_REFUSE : OR_GO_ON;
    if (!text_ends(command, fallback))
        return false;
    AUTO_FREE char *head = xstrndup(command, strlen(command) - strlen(fallback));
    AUTO_LIST words = {0};
    return split_guard(head, &words) &&
           (words.count == 3 || (words.count == 5 && text_is(words.items[1], "-c"))) &&
           text_is(words.items[words.count - 2], "--provider");
}

char *command_guard_path(const char *command) {
    AUTO_LIST words = {0};
    return split_guard(command, &words) ? xstrdup(words.items[0]) : NULL;
}
