#include "probe/runbook.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "probe/figure.h"
#include "probe/fit.h"
#include "probe/values.h"
#include "snapshot/snapshot.h"

#include <stdlib.h>

enum { SCRIPT_LIMIT = 64 * 1024 };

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

static const struct key_spec sign_keys[] = {
    {.name = "shell", .type = VALUE_COMMAND, .repeats = true},
    {.name = "snapshot", .type = VALUE_CHOICE, .choices = SNAPSHOT_PARTS},
    {.name = "focus", .type = VALUE_COMMAND},
    {.name = "output", .type = VALUE_TEXT},
    {.name = "when", .type = VALUE_PATTERN, .required = true},
    {.name = "as", .type = VALUE_LIST},
    {.name = "between", .type = VALUE_TEXT, .repeats = true},
    {.name = "recent", .type = VALUE_DURATION},
    {0},
};

static const struct key_spec diagnosis_keys[] = {
    {.name = "say", .type = VALUE_TEXT, .required = true},
    {.name = "from", .type = VALUE_TEXT},
    {0},
};

static const struct section_spec sections[] = {
    {.type = "", .keys = top_keys},
    {.type = "value", .named = true, .keys = value_keys},
    {.type = "check", .named = true, .keys = check_keys},
    {.type = "finding", .named = true, .keys = finding_keys},
    {.type = "fix", .named = true, .keys = fix_keys},
    {.type = "sign", .named = true, .keys = sign_keys},
    {.type = "diagnosis", .keys = diagnosis_keys},
    {0},
};

void runbook_release(struct runbook *runbook) {
    free(runbook->name);
    config_release(&runbook->rules);
    runbook->name = NULL;
}

/*
 * Keeps what is inside the hookline blocks, and blanks the rest, so that line numbers stay true.
 * A block ends only at a fence as long as its own, so an example within another block is not a
 * rule.
 */
static void keep_blocks(const char *markdown, struct buffer *rules) {
    AUTO_BUFFER fence = {0}; /* That of the open block. */
    bool ours = false;
    while (*markdown != '\0') {
        const size_t length = strcspn(markdown, "\r\n");
        AUTO_FREE char *copy = xstrndup(markdown, length);
        char *line = text_trim(copy);
        if (fence.length == 0 && (text_starts(line, "```") || text_starts(line, "~~~"))) {
            buffer_add(&fence, line, strspn(line, "`~"));
            ours = text_among("hookline", text_trim(line + fence.length));
        } else if (fence.length > 0 && text_starts(line, fence.data)) {
            buffer_clear(&fence);
        } else if (fence.length > 0 && ours) {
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

static bool is_one_word(const struct config_section *section, const char *key) {
    config_foreach_value (entry, section, key) {
        AUTO_LIST words = {0};
        struct error impossible; /* The quotes were checked when the file was read. */
        if (!words_split(entry->value, "", &words, &impossible) || words.count != 1)
            return false;
    }
    return true;
}

static const char *sign_fault(const struct config_section *sign) {
    AUTO_LIST names = {0};
    config_list(sign, "as", &names);
    if (has(sign, "shell") + has(sign, "snapshot") + has(sign, "output") != 1)
        return "a sign needs one of \"shell\", \"snapshot\" and \"output\"";
    if (!is_one_word(sign, "shell") || !is_one_word(sign, "focus"))
        return "\"shell\" and \"focus\" each take one word, so put it in quotes";
    config_foreach_value (entry, sign, "between") {
        AUTO_LIST words = {0};
        double bound;
        list_split(&words, entry->value, " \t");
        if (words.count != 3 || !list_has(&names, words.items[0]) ||
            !figure_amount(words.items[1], &bound) || !figure_amount(words.items[2], &bound))
            return "\"between\" takes a name from \"as\" and two amounts, as in: size 40M 4G";
    }
    return NULL;
}

static const char *shape_fault(const struct config_section *section) {
    const bool diagnoses = config_find(section->config, "diagnosis", "") != NULL;
    if (diagnoses ? text_among(section->spec->type, "value check finding fix")
                  : text_is(section->spec->type, "sign"))
        return "signs need a [diagnosis], and go with no other kind of section";
    if (diagnoses && config_next(section->config, "sign", NULL) == NULL)
        return "a diagnosis needs a [sign NAME]";
    if (text_is(section->spec->type, "sign"))
        return sign_fault(section);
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

bool runbook_parse(struct runbook *runbook, const char *path, const char *markdown,
                   struct error *error) {
    AUTO_BUFFER rules = {0};
    AUTO_LIST known = {0};
    keep_blocks(markdown, &rules);
    list_add(&known, VALUES_READ);
    bool sound = config_parse(&runbook->rules, path, buffer_text(&rules), sections, error);
    for (size_t i = 0; sound && i < runbook->rules.count; i++)
        sound = check_section(&runbook->rules.sections[i], &known, error);
    return sound;
}

bool runbook_load(struct runbook *runbook, const char *path, struct error *error) {
    AUTO_BUFFER markdown = {0};
    return file_read_text(path, RUNBOOK_LIMIT, &markdown, error) &&
           runbook_parse(runbook, path, markdown.data, error);
}

const struct config_section *runbook_diagnosis(const struct runbook *runbook) {
    return config_find(&runbook->rules, "diagnosis", "");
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
