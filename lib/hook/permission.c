/* The files are searched rather than parsed: to see a rule where there is none costs little. */
#include "hook/permission.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <sys/stat.h>

enum { SETTINGS_LIMIT = 1024 * 1024 };

static const struct agent_files {
    const char *folder;   /* In the home, and in a project. */
    const char *variable; /* That moves the user's. */
    const char *moved;    /* The folder, from where that points. */
    const char *system;
    const char *names; /* Of files, and of folders of them. */
    const char *leads; /* One of these comes before a program's name in a rule. */
} agents[] = {
    [PROVIDER_CLAUDE] = {".claude", "CLAUDE_CONFIG_DIR", ".", "/etc/claude-code",
                         "settings.json settings.local.json managed-settings.json "
                         "managed-settings.d",
                         "(/*"},
    [PROVIDER_CODEX] = {".codex", "CODEX_HOME", ".", "/etc/codex", "rules requirements.toml",
                        "\"'/"},
    [PROVIDER_GEMINI] = {".gemini", "GEMINI_CLI_HOME", ".gemini", "/etc/gemini-cli",
                         "settings.json policies", "(\"'/^|"},
};

static bool file_names(const struct agent_files *agent, const char *path, const char *program) {
    AUTO_BUFFER text = {0};
    struct stat status;
    struct error ignored;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (!file_read_text(path, SETTINGS_LIMIT, &text, &ignored))
        return true;
    for (const char *at = buffer_text(&text); (at = strstr(at, program)) != NULL; at++) {
        if (at > text.data && strchr(agent->leads, at[-1]) != NULL &&
            !isalnum((unsigned char)at[strlen(program)]))
            return true;
    }
    return false;
}

static bool folder_names(const struct agent_files *agent, const char *folder, const char *program) {
    AUTO_LIST names = {0};
    list_split(&names, agent->names, " ");
    bool is_named = false;
    for (size_t i = 0; i < names.count && !is_named; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        AUTO_LIST inside = {0};
        folder_list(path, &inside);
        is_named = file_names(agent, path, program);
        for (size_t j = 0; j < inside.count && !is_named; j++) {
            AUTO_FREE char *inner = path_from(path, inside.items[j]);
            is_named = file_names(agent, inner, program);
        }
    }
    return is_named;
}

bool permission_names(const struct hook_event *event, const char *program) {
    const struct agent_files *agent = &agents[event->provider];
    if (agent->folder == NULL)
        return false;
    const char *moved = environment_value(agent->variable),
               *project = environment_value("CLAUDE_PROJECT_DIR");
    AUTO_LIST folders = {0};
    list_add(&folders, agent->system);
    list_adopt(&folders, moved != NULL ? path_from(moved, agent->moved)
                                       : path_from(environment_home(), agent->folder));
    if (project != NULL)
        list_adopt(&folders, path_from(project, agent->folder));
    AUTO_FREE char *above = xformat("%s/", event->cwd);
    for (char *cut; (cut = strrchr(above, '/')) != NULL;) {
        *cut = '\0';
        list_adopt(&folders, xformat("%s/%s", above, agent->folder));
    }
    for (size_t i = 0; i < folders.count; i++) {
        if (folder_names(agent, folders.items[i], program))
            return true;
    }
    return false;
}
