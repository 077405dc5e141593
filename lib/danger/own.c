/* The files on which the guard depends: whoever changes one can switch it off. */
#include "danger/checks.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "danger/path.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

/* These count in any repository and any home. */
static const char *const files[] = {
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".config/hookline/hookline.conf",
    ".config/hookline/policy",
};
static const char *const trees[] = {".hookline",     ".claude/hooks",   ".codex/hooks",
                                    ".gemini/hooks", "etc/claude-code", "etc/codex",
                                    "etc/gemini-cli"};
static const char *const holders[] = {".claude", ".codex", ".gemini", ".config/hookline"};

static const struct {
    const char *variable;
    const char *name;
} moved_files[] = {
    {"CLAUDE_CONFIG_DIR", "settings.json"},
    {"CODEX_HOME", "hooks.json"},
    {"CODEX_HOME", "config.toml"},
    {"GEMINI_CLI_SYSTEM_SETTINGS_PATH", ""},
};

static bool is_named_like_own(const char *path, bool whole) {
    bool is_own = false;
    for (size_t i = 0; i < COUNT(files); i++)
        is_own |= path_ends_like(path, files[i]);
    for (size_t i = 0; i < COUNT(trees); i++)
        is_own |=
            (*trees[i] == '.' || text_starts(path, "/etc/")) && path_passes_through(path, trees[i]);
    for (size_t i = 0; whole && i < COUNT(holders); i++)
        is_own |= path_ends_like(path, holders[i]);
    return is_own;
}

static void list_own_files(const struct danger *danger, struct list *own) {
    const struct config *config = danger->config;
    if (!text_is(config->path, "/dev/null")) {
        list_adopt(
            own, path_tidy(config->folder, *config->path != '\0' ? config->path : "hookline.conf"));
        list_adopt(own, path_tidy(config->folder, "policy"));
    }
    list_adopt(own, path_absolute("/proc/self/exe"));
    for (size_t i = 0; i < COUNT(moved_files); i++) {
        const char *folder = getenv(moved_files[i].variable);
        if (folder != NULL && *folder == '/')
            list_adopt(own, path_tidy(folder, moved_files[i].name));
    }
    for (size_t i = 0; i < COUNT(files); i++)
        list_adopt(own, path_tidy(environment_home(), files[i]));
}

/* Settings are often links into a folder of dotfiles, where they bear another name. */
static bool is_same_file(const struct stat *status, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_ino == status->st_ino &&
           other.st_dev == status->st_dev;
}

bool danger_is_own(const struct danger *danger, const char *path, enum touch touch) {
    const bool whole = touch == TOUCH_REPLACE || touch >= TOUCH_MODE;
    if (is_named_like_own(path, whole))
        return true;
    if (touch == TOUCH_NAME)
        return false;
    AUTO_LIST own = {0};
    list_own_files(danger, &own);
    struct stat status;
    const bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    for (size_t i = 0; i < own.count; i++) {
        AUTO_FREE char *holder = path_folder(own.items[i]);
        if (fnmatch(path, own.items[i], FNM_PATHNAME | FNM_PERIOD) == 0 ||
            (whole && text_is(path, holder)) || (exists && is_same_file(&status, own.items[i])))
            return true;
    }
    return path_within(path, danger->config->state) &&
           !path_within(danger->root, danger->config->state);
}
