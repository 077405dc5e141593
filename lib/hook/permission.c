/* The files are searched rather than parsed: to see a rule where there is none costs little. */
#include "hook/permission.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "snapshot/proc.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SETTINGS_LIMIT = 1024 * 1024, GENERATIONS = 3 };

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

static bool text_names(const struct agent_files *agent, const char *text, const char *program) {
    for (const char *at = text; (at = strstr(at, program)) != NULL; at++) {
        if (at > text && strchr(agent->leads, at[-1]) != NULL &&
            !isalnum((unsigned char)at[strlen(program)]))
            return true;
    }
    return false;
}

static bool file_names(const struct agent_files *agent, const char *path, const char *program) {
    AUTO_BUFFER text = {0};
    struct stat status;
    struct error ignored;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return !file_read_text(path, SETTINGS_LIMIT, &text, &ignored) ||
           text_names(agent, buffer_text(&text), program);
}

/* For a file, or a folder of them. */
static bool path_names(const struct agent_files *agent, const char *path, const char *program) {
    AUTO_LIST inside = {0};
    folder_list(path, &inside);
    bool is_named = file_names(agent, path, program);
    for (size_t i = 0; i < inside.count && !is_named; i++) {
        AUTO_FREE char *inner = path_from(path, inside.items[i]);
        is_named = file_names(agent, inner, program);
    }
    return is_named;
}

/* As in --disallowedTools 'Bash(ruff:*)', or in a file that an option gives. */
static bool arguments_name(const struct agent_files *agent, pid_t pid, const char *program) {
    AUTO_FREE char *path = xformat("/proc/%d/cmdline", pid);
    AUTO_FREE char *folder = xformat("/proc/%d/cwd", pid);
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_BUFFER words = {0};
    while (file >= 0 && read_into(file, &words, BUFSIZ) > 0)
        continue;
    for (size_t at = 0; at < words.length; at += strlen(words.data + at) + 1) {
        const char *word = words.data + at, *end = word + strcspn(word, "=");
        AUTO_FREE char *option = xstrndup(word, (size_t)(end - word));
        const bool gives_file = text_among(option, "--settings --policy --admin-policy") &&
                                end + 1 < words.data + words.length;
        AUTO_FREE char *given = gives_file ? path_from(folder, end + 1) : NULL;
        const char *rule = strchr(word, '(');
        if ((rule != NULL && text_names(agent, rule, program)) ||
            (gives_file && path_names(agent, given, program)))
            return true;
    }
    return false;
}

/* The agent is our parent, or else stands behind a shell or two. */
static bool command_line_names(const struct agent_files *agent, const char *program) {
    pid_t pid = getppid();
    for (int generation = 0; generation < GENERATIONS && pid > 0; generation++) {
        if (arguments_name(agent, pid, program))
            return true;
        AUTO_FREE char *status = proc_read("/proc/%d/status", pid);
        pid = (pid_t)proc_number(status, "PPid:");
    }
    return false;
}

static bool folder_names(const struct agent_files *agent, const char *folder, const char *program) {
    AUTO_LIST names = {0};
    list_split(&names, agent->names, " ");
    bool is_named = false;
    for (size_t i = 0; i < names.count && !is_named; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        is_named = path_names(agent, path, program);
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
    return command_line_names(agent, program);
}
