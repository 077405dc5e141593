#include "probe/walk.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/stop.h"
#include "base/text.h"
#include "config/matcher.h"
#include "probe/reach.h"
#include "probe/values.h"
#include "record/proposal.h"
#include "json/field.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { SCRIPT_LIMIT = 64 * 1024, MOST_CAPTURES = 16 };

struct walk {
    struct inquiry *inquiry;
    const struct sandbox *sandbox;
    json_t *values;
    json_t *outputs; /* What each check printed, by its name. */
    struct list found;
};

static void take_folder(struct walk *walk, const char *name, const char *path) {
    struct inquiry *inquiry = walk->inquiry;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        inquiry_settle(inquiry, "failed",
                       "Nothing was checked: %s is not a folder that can be seen on %s.", path,
                       proposal_local_host().text);
        return;
    }
    AUTO_FREE char *resolved = path_absolute(path);
    AUTO_LIST parts = {0};
    if (!reach_parts_of(walk->sandbox, resolved, &parts)) {
        AUTO_FREE char *seen = list_join(&parts, ", ");
        tree_append(
            inquiry->unknown,
            "What %s holds%s%s: the sandbox cannot list it until \"read = %s\" is in [probe].",
            path, parts.count > 0 ? " outside " : "", seen, path);
    }
    AUTO_FREE char *key = xformat("%s...", name);
    json_object_set_new(walk->values, key, tree_from_list(&parts));
}

static bool take_value(struct walk *walk, const struct config_section *section,
                       struct error *error) {
    (void)error;
    struct inquiry *inquiry = walk->inquiry;
    AUTO_LIST labels = {0};
    config_list(section, "from", &labels);
    if (labels.count == 0)
        list_add(&labels, section->name);
    const char *text = "", *type = config_text(section, "type", "word");
    for (size_t i = 0; i < labels.count && *text == '\0'; i++)
        text = matcher_subject(inquiry->event, labels.items[i]);
    if (*text == '\0') {
        text = config_text(section, "default", NULL);
        tree_append(inquiry->unknown, "The alert has no \"%s\" label%s%s.", labels.items[0],
                    text != NULL ? ", so the checks used " : "", text != NULL ? text : "");
        if (text == NULL)
            return true;
    }
    const char *fault = values_fault(text, type);
    if (fault != NULL) {
        inquiry_settle(inquiry, "refused", "Nothing was checked: the alert's %s %s.", section->name,
                       fault);
        return true;
    }
    field_set_text(walk->values, section->name, text);
    if (text_is(type, "folder"))
        take_folder(walk, section->name, text);
    return true;
}

/* A command that lacks a value is passed over in silence: the value's own section has said why. */
static bool fill(struct walk *walk, const struct config_section *section, const char *key,
                 struct list *argv) {
    struct error error;
    if (values_fill_command(walk->values, config_text(section, key, ""), argv, &error))
        return true;
    if (error.status != EX_NOINPUT)
        tree_append(walk->inquiry->unknown, "The %s \"%s\" was left out: %s.", section->spec->type,
                    section->name, error.message);
    return false;
}

/* The script goes in as an argument, so that the sandbox need not reach the runbook's folder. */
static bool add_script(struct walk *walk, const char *path, struct list *argv) {
    AUTO_BUFFER text = {0};
    struct error error;
    if (!file_read_text(path, SCRIPT_LIMIT, &text, &error)) {
        tree_append(walk->inquiry->unknown, "A check's script could not be read: %s.",
                    error.message);
        return false;
    }
    list_add(argv, "sh");
    list_add(argv, "-c");
    list_adopt(argv, buffer_detach(&text));
    return true;
}

static bool run_check(struct walk *walk, const struct config_section *section,
                      struct error *error) {
    const char *script = config_text(section, "script", NULL);
    AUTO_LIST shown = {0};
    AUTO_LIST argv = {0};
    if (script != NULL) {
        list_add(&shown, "sh");
        list_add(&shown, script);
    }
    if (!fill(walk, section, "run", &shown) || !fill(walk, section, "arguments", &shown) ||
        (script != NULL && !add_script(walk, script, &argv)))
        return true;
    for (size_t i = script != NULL; i < shown.count; i++)
        list_add(&argv, shown.items[i]);

    AUTO_RESULT result = {0};
    sandbox_run(walk->sandbox, argv.items, reach_command_timeout(walk->inquiry->config), &result);
    json_object_set_new(walk->outputs, section->name,
                        tree_bytes(result.output.data, result.output.length));
    AUTO_FREE char *shows =
        values_fill_text(walk->values, config_text(section, "shows", section->name));
    return inquiry_record_call(walk->inquiry, section->name, shows, &shown, &result, error);
}

static bool test_finding(struct walk *walk, const struct config_section *section,
                         struct error *error) {
    const char *output =
        json_string_value(json_object_get(walk->outputs, config_text(section, "check", "")));
    regex_t pattern;
    regmatch_t groups[1 + MOST_CAPTURES];
    if (output == NULL ||
        !pattern_compile(&pattern, config_text(section, "when", ""), PATTERN_LINE, error))
        return true;
    const bool matched = regexec(&pattern, output, COUNT(groups), groups, 0) == 0;
    regfree(&pattern);
    if (!matched)
        return true;

    AUTO_LIST names = {0};
    config_list(section, "as", &names);
    for (size_t i = 0; i < names.count && i < MOST_CAPTURES; i++) {
        const regmatch_t *group = &groups[i + 1];
        if (group->rm_so >= 0)
            json_object_set_new(
                walk->values, names.items[i],
                tree_bytes(output + group->rm_so, (size_t)(group->rm_eo - group->rm_so)));
    }
    list_add(&walk->found, section->name);
    if (config_text(section, "say", NULL) != NULL)
        list_adopt(&walk->inquiry->conclusions,
                   values_fill_text(walk->values, config_text(section, "say", "")));
    return true;
}

static bool propose_fix(struct walk *walk, const struct config_section *section,
                        struct error *error) {
    (void)error;
    AUTO_LIST argv = {0};
    if (!fill(walk, section, "run", &argv))
        return true;
    AUTO_FREE char *risk = values_fill_text(walk->values, config_text(section, "risk", ""));
    AUTO_FREE char *undo = values_fill_text(walk->values, config_text(section, "undo", ""));
    json_array_append_new(walk->inquiry->steps,
                          json_pack("{s:o, s:o, s:o, s:o}", "argv", tree_from_list(&argv), "host",
                                    tree_string(proposal_local_host().text), "risk",
                                    tree_string(risk), "undo", tree_string(undo)));
    return true;
}

/* Whether every finding under key was made, or, with made false, none of them. */
static bool findings_are(const struct walk *walk, const struct config_section *section,
                         const char *key, bool made) {
    AUTO_LIST names = {0};
    config_list(section, key, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (list_has(&walk->found, names.items[i]) != made)
            return false;
    }
    return true;
}

static bool take_section(struct walk *walk, const struct config_section *section,
                         struct error *error) {
    static const struct {
        const char *type;
        bool (*take)(struct walk *, const struct config_section *, struct error *);
    } takers[] = {{"value", take_value},
                  {"check", run_check},
                  {"finding", test_finding},
                  {"fix", propose_fix}};
    if (!findings_are(walk, section, "if", true) || !findings_are(walk, section, "unless", false))
        return true;
    for (size_t i = 0; i < COUNT(takers); i++) {
        if (text_is(takers[i].type, section->spec->type))
            return takers[i].take(walk, section, error);
    }
    return true;
}

bool walk_runbook(struct inquiry *inquiry, const struct runbook *runbook, struct error *error) {
    inquiry->runbook = runbook->name;
    json_auto_t *values = json_object();
    json_auto_t *outputs = json_object();
    struct walk walk = {
        .inquiry = inquiry, .sandbox = inquiry->sandbox, .values = values, .outputs = outputs};
    bool stored = true;
    for (size_t i = 0; i < runbook->rules.count && stored && !stop_requested() &&
                       text_is(inquiry->outcome, "done");
         i++)
        stored = take_section(&walk, &runbook->rules.sections[i], error);
    list_release(&walk.found);
    if (inquiry->conclusions.count == 0)
        inquiry_settle(inquiry, "done", "The checks of the %s runbook found no cause.",
                       runbook->name);
    return stored;
}
