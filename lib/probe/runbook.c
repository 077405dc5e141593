#include "probe/runbook.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/front.h"
#include "base/text.h"
#include "probe/fit.h"
#include "probe/values.h"
#include "snapshot/snapshot.h"
#include "json/field.h"

#include <stdlib.h>
#include <unistd.h>

enum { RUNBOOK_LIMIT = 1024 * 1024, SCRIPT_LIMIT = 64 * 1024 };

static const struct key_spec top_keys[] = {
    {.name = "for", .type = VALUE_MATCHERS, .repeats = true},
    {.name = "about", .type = VALUE_PATTERN, .repeats = true},
    {.name = "not-about", .type = VALUE_PATTERN, .repeats = true},
    {.name = "priority", .type = VALUE_NUMBER},
    {.name = "fallback", .type = VALUE_FLAG},
    {.name = "use", .type = VALUE_LIST},
    {0},
};

static const struct key_spec value_keys[] = {
    {.name = "from", .type = VALUE_LIST},
    {.name = "type", .type = VALUE_CHOICE, .choices = "word number folder path"},
    {.name = "pick", .type = VALUE_PATTERN, .repeats = true},
    {.name = "optional", .type = VALUE_FLAG},
    {.name = "default", .type = VALUE_TEXT},
    {0},
};

static const struct key_spec check_keys[] = {
    {.name = "run", .type = VALUE_COMMAND},
    {.name = "script", .type = VALUE_PATH},
    {.name = "snapshot", .type = VALUE_CHOICE, .choices = SNAPSHOT_PARTS},
    {.name = "input", .type = VALUE_LIST},
    {.name = "arguments", .type = VALUE_COMMAND},
    {.name = "shows", .type = VALUE_TEXT},
    {.name = "if", .type = VALUE_LIST},
    {.name = "if-any", .type = VALUE_LIST},
    {.name = "unless", .type = VALUE_LIST},
    {0},
};

static const struct key_spec finding_keys[] = {
    {.name = "check", .type = VALUE_TEXT},  {.name = "when", .type = VALUE_PATTERN},
    {.name = "most", .type = VALUE_NUMBER}, {.name = "as", .type = VALUE_LIST},
    {.name = "say", .type = VALUE_TEXT},    {.name = "unknown", .type = VALUE_TEXT},
    {.name = "if", .type = VALUE_LIST},     {.name = "if-any", .type = VALUE_LIST},
    {.name = "unless", .type = VALUE_LIST}, {0},
};

static const struct key_spec fix_keys[] = {
    {.name = "run", .type = VALUE_COMMAND, .required = true},
    {.name = "risk", .type = VALUE_TEXT, .required = true},
    {.name = "undo", .type = VALUE_TEXT, .required = true},
    {.name = "blast-radius", .type = VALUE_TEXT},
    {.name = "if", .type = VALUE_LIST},
    {.name = "if-any", .type = VALUE_LIST},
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
        if (named == NULL && text_is(type, "finding"))
            named = config_find(section->config, "value", names.items[i]);
        if (named == NULL || named >= section) {
            error_set(error, EX_CONFIG, "%s: no [%s %s] comes before this", key, type,
                      names.items[i]);
            return config_blame(section, key, error);
        }
    }
    return true;
}

static bool has(const struct config_section *section, const char *key) {
    return config_text(section, key, NULL) != NULL;
}

static const char *shape_fault(const struct config_section *section) {
    if (text_is(section->spec->type, "check") &&
        has(section, "run") + has(section, "script") + has(section, "snapshot") != 1)
        return "a check needs one of \"run\", \"script\" and \"snapshot\"";
    if (has(section, "snapshot") && has(section, "input"))
        return "a snapshot takes no \"input\"";
    if (has(section, "check") != has(section, "when"))
        return "\"check\" and \"when\" go together";
    return NULL;
}

static bool check_section(const struct config_section *section, struct list *known,
                          struct error *error) {
    static const char *const commands[] = {"run", "arguments"};
    if (text_is(section->spec->type, "value"))
        list_add(known, section->name);
    config_list(section, "as", known);
    if (shape_fault(section) != NULL) {
        error_set(error, EX_CONFIG, "%s", shape_fault(section));
        return config_blame(section, "", error);
    }
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (!values_check_command(config_text(section, commands[i], ""), i == 0, known, error))
            return config_blame(section, commands[i], error);
    }
    return check_earlier(section, "check", "check", error) &&
           check_earlier(section, "input", "check", error) &&
           check_earlier(section, "if", "finding", error) &&
           check_earlier(section, "if-any", "finding", error) &&
           check_earlier(section, "unless", "finding", error);
}

static bool load(struct runbook *runbook, const char *path, struct error *error) {
    AUTO_BUFFER markdown = {0};
    AUTO_BUFFER rules = {0};
    AUTO_LIST known = {0};
    if (!file_read_text(path, RUNBOOK_LIMIT, &markdown, error))
        return false;
    keep_blocks(markdown.data, &rules);
    list_add(&known, VALUES_READ);
    bool sound = config_parse(&runbook->rules, path, buffer_text(&rules), sections, error);
    for (size_t i = 0; sound && i < runbook->rules.count; i++)
        sound = check_section(&runbook->rules.sections[i], &known, error);
    return sound;
}

/* The name and the SKILL.md of each runbook. The first "own" of them are the user's. */
struct shelf {
    struct list names, paths;
    size_t own;
};

static void shelf_release(struct shelf *shelf) {
    list_release(&shelf->names);
    list_release(&shelf->paths);
}

static void shelve_folder(struct shelf *shelf, const char *folder) {
    AUTO_LIST names = {0};
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s/SKILL.md", folder, names.items[i]);
        if (!list_has(&shelf->names, names.items[i]) && access(path, F_OK) == 0) {
            list_add(&shelf->names, names.items[i]);
            list_add(&shelf->paths, path);
        }
    }
}

static void shelve(struct shelf *shelf, const struct config *config) {
    AUTO_FREE char *own = path_from(config->folder, "runbooks");
    AUTO_FREE char *shipped = path_shipped("runbooks");
    shelve_folder(shelf, own);
    shelf->own = shelf->names.count;
    shelve_folder(shelf, shipped);
}

void runbook_choose(struct runbook *runbook, const struct config *config, const json_t *event,
                    struct list *faults) {
    AUTO(shelf_release) struct shelf shelf = {0};
    shelve(&shelf, config);
    struct fit best = {0};
    size_t chosen = 0;
    struct error error;
    for (size_t i = 0; i < shelf.paths.count; i++) {
        AUTO_RUNBOOK candidate = {0};
        if (!load(&candidate, shelf.paths.items[i], &error)) {
            list_add(faults, error.message);
            continue;
        }
        const struct fit fit = fit_of(config_find(&candidate.rules, "", ""), i < shelf.own, event);
        if (fit_beats(fit, best)) {
            best = fit;
            chosen = i;
        }
    }
    if (best.grade == FIT_NONE)
        return;
    /* Parsed rules must not move, so the best is read again into its place. */
    if (load(runbook, shelf.paths.items[chosen], &error))
        runbook->name = xstrdup(shelf.names.items[chosen]);
    else
        list_add(faults, error.message);
}

static bool add_file(const char *path, struct buffer *text, struct error *error) {
    AUTO_BUFFER file = {0};
    if (!file_read_text(path, SCRIPT_LIMIT, &file, error))
        return false;
    buffer_add_text(text, buffer_text(&file));
    return true;
}

bool runbook_read_script(const struct config *rules, const char *path, struct buffer *text,
                         struct error *error) {
    AUTO_LIST libraries = {0};
    AUTO_FREE char *folder = path_shipped("runbooks/library");
    config_list(config_find(rules, "", ""), "use", &libraries);
    for (size_t i = 0; i < libraries.count; i++) {
        AUTO_FREE char *library = xformat("%s/%s.sh", folder, libraries.items[i]);
        if (!add_file(library, text, error))
            return false;
    }
    return add_file(path, text, error);
}

static json_t *describe(const char *name, const char *path) {
    AUTO_BUFFER markdown = {0};
    AUTO_BUFFER scripts = {0};
    AUTO_RUNBOOK runbook = {0};
    struct error ignored; /* runbook_choose names what is broken; the prose may still be of use. */
    if (!file_read_text(path, RUNBOOK_LIMIT, &markdown, &ignored))
        return NULL;
    if (load(&runbook, path, &ignored)) {
        config_foreach (check, &runbook.rules, "check") {
            if (has(check, "script"))
                runbook_read_script(&runbook.rules, config_text(check, "script", ""), &scripts,
                                    &ignored);
        }
    }
    AUTO_FREE char *description = front_text(markdown.data, "description");
    return json_pack("{s:o, s:o, s:o, s:s}", "name", tree_string(name), "description",
                     tree_string(description != NULL ? description : ""), "text",
                     tree_string(markdown.data), "digest",
                     digest_hex(digest_of_pair(markdown.data, buffer_text(&scripts))).text);
}

json_t *runbook_catalogue(const struct config *config) {
    AUTO(shelf_release) struct shelf shelf = {0};
    shelve(&shelf, config);
    json_t *catalogue = json_array();
    for (size_t i = 0; i < shelf.paths.count; i++) {
        json_t *entry = describe(shelf.names.items[i], shelf.paths.items[i]);
        if (entry != NULL)
            json_array_append_new(catalogue, entry);
    }
    return catalogue;
}
