#include "check/checklist.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "check/git.h"
#include "config/keys.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define USUAL_CHECKS "conflict-markers private-keys large-files shebangs json"
/* The second is for commits that no hook saw, such as those of a rebase or a cherry-pick. */
#define USUAL_GROUPS                                                                               \
    "[group basics]\nbuiltin = " USUAL_CHECKS "\n"                                                 \
    "[group push]\non = pre-push\nbuiltin = conflict-markers private-keys\n"
#define USUAL_TIMEOUT (5 * MINUTE)

enum { CHECKLIST_LIMIT = 256 * 1024 };

/* A repository may be anybody's, so no key is of a type that reads a variable or a file. */
static const struct key_spec shared_keys[] = {
    {.name = "exclude", .type = VALUE_LIST, .repeats = true},
    {.name = "borrow", .type = VALUE_LIST, .repeats = true},
    {.name = "timeout", .type = VALUE_DURATION},
    {0},
};

static const struct key_spec group_keys[] = {
    {.name = "on", .type = VALUE_LIST, .choices = "pre-commit commit-msg pre-push manual"},
    {.name = "files", .type = VALUE_LIST, .repeats = true},
    {.name = "interpreters", .type = VALUE_LIST},
    {.name = "exclude", .type = VALUE_LIST, .repeats = true},
    {.name = "timeout", .type = VALUE_DURATION},
    {.name = "builtin",
     .type = VALUE_LIST,
     .choices = USUAL_CHECKS " execute-bit",
     .repeats = true},
    {.name = "max-size", .type = VALUE_TEXT},
    {.name = "max-lines", .type = VALUE_NUMBER},
    {.name = "max-columns", .type = VALUE_NUMBER},
    {.name = "header", .type = VALUE_TEXT, .repeats = true},
    {.name = "ignored", .type = VALUE_LIST, .repeats = true},
    {.name = "forbid.", .type = VALUE_PATTERN},
    {.name = "require.", .type = VALUE_PATTERN},
    {.name = "advice.", .type = VALUE_TEXT},
    {.name = "run", .type = VALUE_COMMAND, .repeats = true},
    {.name = "linter", .type = VALUE_TEXT},
    {.name = "pass-files", .type = VALUE_FLAG},
    {.name = "review", .type = VALUE_CHOICE, .choices = "advise block"},
    {.name = "guidance", .type = VALUE_TEXT, .repeats = true},
    {0},
};

static const struct section_spec sections[] = {
    {.type = "check", .keys = shared_keys},
    {.type = "group", .named = true, .keys = group_keys},
    {.type = "linter", .named = true, .keys = linter_keys},
    {0},
};

bool group_has(const struct config_section *group, const char *key) {
    return config_text(group, key, NULL) != NULL;
}

bool group_runs_on(const struct config_section *group, const char *hook) {
    AUTO_LIST hooks = {0};
    config_list(group, "on", &hooks);
    return hooks.count > 0 ? list_has(&hooks, hook) : text_is(hook, "pre-commit");
}

int64_t group_timeout(const struct config_section *group) {
    const struct config_section *shared = config_find(group->config, "check", "");
    return config_duration(group, "timeout", config_duration(shared, "timeout", USUAL_TIMEOUT));
}

/* Negative if it is not a size. */
int64_t group_max_size(const struct config_section *group) {
    static const char units[] = "KMG";
    char *unit;
    const char *text = config_text(group, "max-size", "1M");
    double size = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *power = *unit != '\0' ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    if (power != NULL) {
        size *= (double)(1 << 10 * (power - units + 1));
        unit += 1 + (unit[1] == 'i');
    }
    const bool is_size = isdigit((unsigned char)*text) && size < 1e15 &&
                         (*unit == '\0' || strcasecmp(unit, "B") == 0);
    return is_size ? (int64_t)size : -1;
}

static bool has_work(const struct config_section *group) {
    for (size_t i = 0; i < group->count; i++) {
        const char *key = group->entries[i].key;
        if (text_among(key, "builtin header ignored run review") || text_starts(key, "max-") ||
            text_starts(key, "forbid.") || text_starts(key, "require."))
            return true;
    }
    return false;
}

static bool check_group(const struct config_section *group, struct error *error) {
    const struct {
        bool is_so;
        const char *key;
        const char *fault;
    } faults[] = {
        {!has_work(group), "run", "this group checks nothing: it needs builtin, run or the like"},
        {group_max_size(group) < 0, "max-size", "max-size takes a size like 500K or 2M"},
        {group_timeout(group) <= 0, "timeout", "timeout must be more than 0"},
        {group_has(group, "linter") && !group_has(group, "run"), "linter",
         "linter says how to read a command, so it needs run"},
        {group_has(group, "review") && group_runs_on(group, "commit-msg"), "review",
         "review is of a diff, and commit-msg has none"},
    };
    for (size_t i = 0; i < COUNT(faults); i++) {
        if (faults[i].is_so) {
            error_set(error, EX_CONFIG, "%s", faults[i].fault);
            return config_blame(group, faults[i].key, error);
        }
    }
    return true;
}

static bool check_paths(const struct config_section *section, const char *key,
                        struct error *error) {
    AUTO_LIST paths = {0};
    config_list(section, key, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (*paths.items[i] == '/' || path_climbs(paths.items[i])) {
            error_set(error, EX_CONFIG, "%s takes paths from the repository's top, like a/b", key);
            return config_blame(section, key, error);
        }
    }
    return true;
}

/* These would fit no file, and so turn a group off without a word. */
static bool check_globs(const struct config_section *section, const char *key,
                        struct error *error) {
    AUTO_LIST patterns = {0};
    config_list(section, key, &patterns);
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i], *brace = strrchr(pattern, '{');
        if (*pattern == '!' || (brace != NULL && strchr(brace, '}') == NULL)) {
            error_set(error, EX_CONFIG, "%s: patterns have no %s", key,
                      *pattern == '!' ? "\"!\": use files and exclude" : "{a,b}: write each out");
            return config_blame(section, key, error);
        }
    }
    return true;
}

static bool read_text(const char *path, struct buffer *text, struct error *error) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        struct error absent;
        git_read(GIT("cat-file", "blob", (":" CHECKLIST_PATH)), NULL, text, &absent);
        utf8_convert(text);
    } else if (!S_ISREG(status.st_mode)) { /* Through a link, an error could quote any file. */
        return fail(error, EX_CONFIG, "%s: not a plain file", path);
    } else if (!file_read_text(path, CHECKLIST_LIMIT, text, error)) {
        return fail(error, EX_CONFIG, "%s", error->message);
    }
    return strlen(buffer_text(text)) == text->length ||
           fail(error, EX_CONFIG, "%s: not a text file: it holds a NUL byte", path);
}

bool checklist_load(struct config *checklist, const char *root, struct error *error) {
    AUTO_FREE char *path = path_from(root, CHECKLIST_PATH);
    AUTO_BUFFER text = {0};
    if (!read_text(path, &text, error) ||
        !config_parse(checklist, path, buffer_text(&text), sections, error))
        return false;
    if (config_next(checklist, "group", NULL) == NULL) {
        config_release(checklist);
        buffer_add_text(&text, "\n\n" USUAL_GROUPS);
        if (!config_parse(checklist, path, text.data, sections, error))
            return false;
    }
    config_foreach (group, checklist, "group") {
        if (!check_group(group, error) || !check_paths(group, "ignored", error) ||
            !check_globs(group, "files", error) || !check_globs(group, "exclude", error))
            return false;
    }
    const struct config_section *shared = config_find(checklist, "check", "");
    return check_paths(shared, "borrow", error) && check_globs(shared, "exclude", error);
}

/* With no slash but a last one, it is the name of a file or folder at any depth. */
static bool glob_fits(const char *written, const char *path) {
    AUTO_FREE char *pattern = xformat("%s%s", written, text_ends(written, "/") ? "*" : "");
    const char *slash = strchr(written, '/');
    if (slash != NULL && slash[1] != '\0') {
        const char *from_top = pattern + (text_starts(pattern, "./") ? 2 : *pattern == '/');
        AUTO_FREE char *shallow = text_replace(from_top, "**/", "");
        return fnmatch(from_top, path, FNM_LEADING_DIR) == 0 ||
               fnmatch(shallow, path, FNM_LEADING_DIR) == 0;
    }
    while (fnmatch(pattern, path, FNM_LEADING_DIR | FNM_PATHNAME) != 0) {
        if ((path = strchr(path, '/')) == NULL)
            return false;
        path++;
    }
    return true;
}

bool globs_fit(const struct list *patterns, const char *path) {
    for (size_t i = 0; i < patterns->count; i++) {
        if (glob_fits(patterns->items[i], path))
            return true;
    }
    return false;
}
