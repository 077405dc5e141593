#include "config/config.h"

#include "base/built.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "config/keys.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONFIG_NAME "hookline/hookline.conf"

enum { CONFIG_LIMIT = 16 * 1024 * 1024 };

/* The caller frees the result. */
static char *xdg_path(const char *variable, const char *under_home, const char *name) {
    const char *folder = environment_value(variable);
    if (folder != NULL && *folder == '/')
        return xformat("%s/%s", folder, name);
    return xformat("%s/%s/%s", environment_home(), under_home, name);
}

char *config_system_path(void) {
    return path_from(built_sysconfdir, CONFIG_NAME);
}

/* The caller frees the result, which is NULL if there is no file to read. */
static char *find_file(const char *path, const char *users_file) {
    if (path != NULL || (path = environment_value("HOOK_CONFIG")) != NULL)
        return xstrdup(path);
    struct stat status;
    if (lstat(users_file, &status) == 0)
        return xstrdup(users_file);
    /* A system file that we may not see is an error to report, not a file to do without. */
    AUTO_FREE char *systems_file = config_system_path();
    return lstat(systems_file, &status) == 0 || errno == EACCES ? xstrdup(systems_file) : NULL;
}

/* Links among the folders are resolved, but not the file's own: its neighbours are where it is. */
static char *full_name(const char *path) {
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *resolved = path_absolute(folder);
    const char *slash = strrchr(path, '/');
    return path_from(resolved, slash != NULL ? slash + 1 : path);
}

/* Blanks the section that an error names, up to the next heading, if the file can do without it. */
static bool drop_blamed_section(const struct config *config, const struct error *error,
                                char *text) {
    const long blamed = text_starts(error->message, config->path)
                            ? strtol(error->message + strlen(config->path) + 1, NULL, 10)
                            : 0;
    size_t count = config->count;
    while (count > 0 && config->sections[count - 1].line > blamed)
        count--;
    if (count == 0 || !config->sections[count - 1].spec->dispensable)
        return false;
    const int first = config->sections[count - 1].line;
    for (int line = 1; *text != '\0' && (line <= first || text[strspn(text, " \t")] != '[');
         line++) {
        const size_t length = strcspn(text, "\r\n");
        if (line >= first)
            memset(text, ' ', length);
        text += length;
        text += text_starts(text, "\r\n") ? 2 : *text != '\0';
    }
    return true;
}

static bool parse_salvaging(struct config *config, const char *name, char *text, bool salvage,
                            struct error *error) {
    struct error first = {0};
    while (!config_parse(config, name, text, config_sections, error) ||
           !config_check_references(config, error)) {
        if (first.status == 0)
            first = *error;
        if (!salvage || !drop_blamed_section(config, error, text))
            return fail(error, first.status, "%s", first.message);
        config_release(config);
    }
    config->fault = first.status != 0 ? xstrdup(first.message) : NULL;
    return true;
}

static bool read_file(struct config *config, const char *path, bool salvage, struct error *error) {
    AUTO_BUFFER text = {0};
    if (!file_read_text(path, CONFIG_LIMIT, &text, error))
        return fail(error, EX_CONFIG, "%s", error->message);
    if (strlen(text.data) != text.length)
        return fail(error, EX_CONFIG, "%s: not a text file: it holds a NUL byte", path);
    AUTO_FREE char *name = full_name(path);
    return parse_salvaging(config, name, text.data, salvage, error);
}

static bool load(struct config *config, const char *path, bool salvage, struct error *error) {
    AUTO_FREE char *users_file = xdg_path("XDG_CONFIG_HOME", ".config", CONFIG_NAME);
    AUTO_FREE char *file = find_file(path, users_file);
    if (file == NULL) {
        config->path = xstrdup("");
        config->folder = path_folder(users_file);
    } else if (!read_file(config, file, salvage, error)) {
        return false;
    }
    const char *state = environment_value("HOOK_STATE");
    if (state == NULL)
        state = config_text(config_find(config, "", ""), "state", NULL);
    config->state = state != NULL ? path_absolute(state)
                                  : xdg_path("XDG_STATE_HOME", ".local/state", "hookline");
    return true;
}

bool config_load(struct config *config, const char *path, struct error *error) {
    return load(config, path, environment_value("HOOK_SALVAGE") != NULL, error);
}

bool config_salvage(struct config *config, const char *path, struct error *error) {
    return load(config, path, true, error);
}

void config_export(const struct config *config) {
    setenv("HOOK_CONFIG", config->path, true);
    setenv("HOOK_STATE", config->state, true);
}
