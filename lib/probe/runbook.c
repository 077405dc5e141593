#include "probe/runbook.h"

#include "base/file.h"
#include "base/text.h"
#include "config/matcher.h"
#include "probe/values.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNBOOK_LIMIT = 1024 * 1024 };

static const struct key_spec top_keys[] = {
    {.name = "for", .type = VALUE_MATCHERS, .repeats = true},
    {0},
};

static const struct key_spec value_keys[] = {
    {.name = "from", .type = VALUE_LIST},
    {.name = "type", .type = VALUE_CHOICE, .choices = "word number folder"},
    {.name = "default", .type = VALUE_TEXT},
    {0},
};

static const struct key_spec check_keys[] = {
    {.name = "run", .type = VALUE_COMMAND},
    {.name = "script", .type = VALUE_PATH},
    {.name = "arguments", .type = VALUE_COMMAND},
    {.name = "shows", .type = VALUE_TEXT},
    {.name = "if", .type = VALUE_LIST},
    {.name = "unless", .type = VALUE_LIST},
    {0},
};

static const struct key_spec finding_keys[] = {
    {.name = "check", .type = VALUE_TEXT, .required = true},
    {.name = "when", .type = VALUE_PATTERN, .required = true},
    {.name = "as", .type = VALUE_LIST},
    {.name = "say", .type = VALUE_TEXT},
    {.name = "if", .type = VALUE_LIST},
    {.name = "unless", .type = VALUE_LIST},
    {0},
};

static const struct key_spec fix_keys[] = {
    {.name = "run", .type = VALUE_COMMAND, .required = true},
    {.name = "risk", .type = VALUE_TEXT, .required = true},
    {.name = "undo", .type = VALUE_TEXT, .required = true},
    {.name = "if", .type = VALUE_LIST},
    {.name = "unless", .type = VALUE_LIST},
    {0},
};

static const struct section_spec sections[] = {
    {.type = "", .keys = top_keys},
    {.type = "value", .named = true, .keys = value_keys},
    {.type = "check", .named = true, .keys = check_keys},
    {.type = "finding", .named = true, .keys = finding_keys},
    {.type = "fix", .named = true, .keys = fix_keys},
    {0},
};

void runbook_release(struct runbook *runbook) {
    free(runbook->name);
    config_release(&runbook->rules);
    runbook->name = NULL;
}

/* Keeps what is inside the hookline blocks, and blanks the rest, so that line numbers stay true. */
static void keep_blocks(const char *markdown, struct buffer *rules) {
    enum { PROSE, OUR_BLOCK, OTHER_BLOCK } place = PROSE;
    while (*markdown != '\0') {
        const size_t length = strcspn(markdown, "\r\n");
        AUTO_FREE char *copy = xstrndup(markdown, length);
        char *line = text_trim(copy);
        if (text_starts(line, "```") || text_starts(line, "~~~")) {
            const bool ours = text_among("hookline", text_trim(line + strspn(line, "`~")));
            place = place != PROSE ? PROSE : ours ? OUR_BLOCK : OTHER_BLOCK;
        } else if (place == OUR_BLOCK) {
            buffer_add_text(rules, line);
        }
        buffer_add_byte(rules, '\n');
        markdown += length;
        markdown += text_starts(markdown, "\r\n") ? 2 : *markdown != '\0';
    }
}

static bool check_earlier(const struct config_section *section, const char *key, const char *type,
                          struct error *error) {
    AUTO_LIST names = {0};
    config_list(section, key, &names);
    for (size_t i = 0; i < names.count; i++) {
        const struct config_section *named = config_find(section->config, type, names.items[i]);
        if (named == NULL || named >= section) {
            error_set(error, EX_CONFIG, "%s: no [%s %s] comes before this", key, type,
                      names.items[i]);
            return config_blame(section, key, error);
        }
    }
    return true;
}

static bool check_section(const struct config_section *section, struct list *known,
                          struct error *error) {
    static const char *const commands[] = {"run", "arguments"};
    if (text_is(section->spec->type, "value"))
        list_add(known, section->name);
    config_list(section, "as", known);
    if (text_is(section->spec->type, "check") &&
        (config_text(section, "run", NULL) == NULL) ==
            (config_text(section, "script", NULL) == NULL)) {
        error_set(error, EX_CONFIG, "a check needs either \"run\" or \"script\"");
        return config_blame(section, "", error);
    }
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (!values_check_command(config_text(section, commands[i], ""), i == 0, known, error))
            return config_blame(section, commands[i], error);
    }
    return check_earlier(section, "check", "check", error) &&
           check_earlier(section, "if", "finding", error) &&
           check_earlier(section, "unless", "finding", error);
}

static bool load(struct runbook *runbook, const char *path, struct error *error) {
    AUTO_BUFFER markdown = {0};
    AUTO_BUFFER rules = {0};
    AUTO_LIST known = {0};
    if (!file_read_text(path, RUNBOOK_LIMIT, &markdown, error))
        return false;
    keep_blocks(markdown.data, &rules);
    bool sound = config_parse(&runbook->rules, path, buffer_text(&rules), sections, error);
    for (size_t i = 0; sound && i < runbook->rules.count; i++)
        sound = check_section(&runbook->rules.sections[i], &known, error);
    return sound;
}

static bool is_for(const struct runbook *runbook, const json_t *event) {
    config_foreach_value (entry, config_find(&runbook->rules, "", ""), "for") {
        AUTO_MATCHERS matchers = {0};
        struct error impossible; /* They were checked when the file was read. */
        if (matchers_add(&matchers, entry->value, &impossible) && matchers_hold(&matchers, event))
            return true;
    }
    return false;
}

static void list_folder(const char *path, struct list *names) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] != '.')
            list_add(names, entry->d_name);
    }
    closedir(folder);
    list_sort(names);
}

void runbook_choose(struct runbook *runbook, const struct config *config, const json_t *event,
                    struct list *faults) {
    AUTO_LIST folders = {0};
    AUTO_LIST seen = {0};
    list_adopt(&folders, path_from(config->folder, "runbooks"));
    list_adopt(&folders, path_shipped("runbooks"));
    for (size_t i = 0; i < folders.count; i++) {
        AUTO_LIST names = {0};
        list_folder(folders.items[i], &names);
        for (size_t j = 0; j < names.count; j++) {
            AUTO_FREE char *path = xformat("%s/%s/SKILL.md", folders.items[i], names.items[j]);
            if (list_has(&seen, names.items[j]) || access(path, F_OK) != 0)
                continue;
            list_add(&seen, names.items[j]);
            struct error error;
            if (!load(runbook, path, &error)) {
                list_add(faults, error.message);
            } else if (is_for(runbook, event)) {
                runbook->name = xstrdup(names.items[j]);
                return;
            }
            runbook_release(runbook);
        }
    }
}
