#include "probe/walk.h"

#include "base/pattern.h"
#include "base/stop.h"
#include "base/text.h"
#include "probe/labels.h"
#include "probe/reach.h"
#include "probe/values.h"
#include "json/field.h"

#include <stdlib.h>

enum { MOST_CAPTURES = 16 };

struct walk {
    struct inquiry *inquiry;
    json_t *values;
    json_t *outputs; /* What each check printed, by its name. */
    struct list found;
};

static bool take_value(struct walk *walk, const struct config_section *section,
                       struct error *error) {
    (void)error;
    if (labels_take(walk->inquiry, section, walk->values))
        list_add(&walk->found, section->name);
    else if (text_is(walk->inquiry->outcome, "done"))
        labels_take_default(walk->inquiry, section, walk->values);
    return true;
}

/* A command that lacks a value is passed over in silence: the value's own section has said why. */
static bool leave_out(struct walk *walk, const struct config_section *section,
                      const struct error *error) {
    if (error->status != EX_NOINPUT)
        tree_append(walk->inquiry->unknown, "The %s \"%s\" was left out: %s.", section->spec->type,
                    section->name, error->message);
    return false;
}

static bool fill(struct walk *walk, const struct config_section *section, const char *key,
                 struct list *argv) {
    struct error error;
    return values_fill_command(walk->values, config_text(section, key, ""), argv, &error) ||
           leave_out(walk, section, &error);
}

static bool run_command(struct walk *walk, const struct config_section *section, struct list *shown,
                        struct process_result *result) {
    struct inquiry *inquiry = walk->inquiry;
    AUTO_FREE char *input = check_input(section, walk->outputs);
    const struct check check = {inquiry->runbook, section, walk->values, input};
    AUTO_LIST argv = {0};
    struct error error;
    if (!check_show(&check, shown, &error))
        return leave_out(walk, section, &error);
    if (!check_command(&check, &argv, &error)) {
        tree_append(inquiry->unknown, "A check's script could not be read: %s.", error.message);
        return false;
    }
    venue_check(inquiry->venue, &check, argv.items, reach_command_timeout(inquiry->config), result);
    return true;
}

static bool run_snapshot(struct walk *walk, const struct config_section *section,
                         struct list *shown, struct process_result *result) {
    list_add(shown, "snapshot");
    list_add(shown, config_text(section, "snapshot", ""));
    if (!fill(walk, section, "arguments", shown))
        return false;
    venue_snapshot(walk->inquiry->venue, shown->items[1], shown->count > 2 ? shown->items[2] : "",
                   result);
    return true;
}

static bool run_check(struct walk *walk, const struct config_section *section,
                      struct error *error) {
    const bool is_snapshot = config_text(section, "snapshot", NULL) != NULL;
    AUTO_LIST shown = {0};
    AUTO_RESULT result = {0};
    if (!(is_snapshot ? run_snapshot : run_command)(walk, section, &shown, &result))
        return true;
    json_object_set_new(walk->outputs, section->name,
                        tree_bytes(result.output.data, result.output.length));
    AUTO_FREE char *shows =
        values_fill_text(walk->values, config_text(section, "shows", section->name));
    return inquiry_record_call(walk->inquiry, section->name, shows, &shown, &result, error);
}

static void make_finding(struct walk *walk, const struct config_section *section) {
    list_add(&walk->found, section->name);
    if (config_text(section, "say", NULL) != NULL)
        list_adopt(&walk->inquiry->conclusions,
                   values_fill_text(walk->values, config_text(section, "say", "")));
    if (config_text(section, "unknown", NULL) != NULL) {
        AUTO_FREE char *unknown =
            values_fill_text(walk->values, config_text(section, "unknown", ""));
        inquiry_note_unknown(walk->inquiry, unknown);
    }
}

static void capture(struct walk *walk, const struct config_section *section, const char *text,
                    const regmatch_t *groups) {
    AUTO_LIST names = {0};
    config_list(section, "as", &names);
    for (size_t i = 0; i < names.count && i < MOST_CAPTURES; i++) {
        const regmatch_t *group = &groups[i + 1];
        if (group->rm_so >= 0)
            json_object_set_new(
                walk->values, names.items[i],
                tree_bytes(text + group->rm_so, (size_t)(group->rm_eo - group->rm_so)));
    }
}

static bool test_finding(struct walk *walk, const struct config_section *section,
                         struct error *error) {
    const char *check = config_text(section, "check", NULL);
    if (check == NULL) {
        make_finding(walk, section);
        return true;
    }
    const char *text = json_string_value(json_object_get(walk->outputs, check));
    regex_t pattern;
    regmatch_t groups[1 + MOST_CAPTURES];
    if (text == NULL ||
        !pattern_compile(&pattern, config_text(section, "when", ""), PATTERN_LINE, error))
        return true;
    for (int64_t left = config_number(section, "most", 1);
         left > 0 && text != NULL && regexec(&pattern, text, COUNT(groups), groups, 0) == 0;
         left--) {
        capture(walk, section, text, groups);
        make_finding(walk, section);
        text = strchr(text + groups[0].rm_eo, '\n');
        text = text != NULL ? text + 1 : NULL;
    }
    regfree(&pattern);
    return true;
}

static bool propose_fix(struct walk *walk, const struct config_section *section,
                        struct error *error) {
    static const struct {
        const char *key;
        const char *member;
    } statements[] = {{"risk", "risk"}, {"blast-radius", "blast_radius"}, {"undo", "undo"}};
    (void)error;
    AUTO_LIST argv = {0};
    if (!fill(walk, section, "run", &argv))
        return true;
    json_t *step = json_pack("{s:o, s:o}", "argv", tree_from_list(&argv), "host",
                             tree_string(walk->inquiry->venue->name.text));
    for (size_t i = 0; i < COUNT(statements); i++) {
        AUTO_FREE char *text =
            values_fill_text(walk->values, config_text(section, statements[i].key, ""));
        if (config_text(section, statements[i].key, NULL) != NULL)
            field_set_text(step, statements[i].member, text);
    }
    json_array_append_new(walk->inquiry->steps, step);
    return true;
}

/* How many of the findings under key were made, and how many it names. */
struct share {
    size_t made, named;
};

static struct share share_of(const struct walk *walk, const struct config_section *section,
                             const char *key) {
    AUTO_LIST names = {0};
    config_list(section, key, &names);
    struct share share = {.named = names.count};
    for (size_t i = 0; i < names.count; i++)
        share.made += list_has(&walk->found, names.items[i]);
    return share;
}

static bool applies(const struct walk *walk, const struct config_section *section) {
    const struct share all = share_of(walk, section, "if"), any = share_of(walk, section, "if-any");
    return all.made == all.named && (any.named == 0 || any.made > 0) &&
           share_of(walk, section, "unless").made == 0;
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
    if (!applies(walk, section))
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
    struct walk walk = {.inquiry = inquiry, .values = values, .outputs = outputs};
    labels_take_readable(inquiry, values);
    /* An unfit label stops the walk before anything has run. */
    config_foreach (section, &runbook->rules, "value") {
        if (!config_flag(section, "optional", false) && text_is(inquiry->outcome, "done"))
            labels_take(inquiry, section, values);
    }
    bool stored = true;
    for (size_t i = 0; i < runbook->rules.count && stored && !stop_requested() &&
                       text_is(inquiry->outcome, "done") && venue_fault(inquiry->venue) == NULL;
         i++)
        stored = take_section(&walk, &runbook->rules.sections[i], error);
    list_release(&walk.found);
    if (venue_fault(inquiry->venue) != NULL)
        inquiry_cut_short(inquiry, "connection", venue_fault(inquiry->venue));
    if (inquiry->conclusions.count == 0)
        inquiry_settle(inquiry, "done", "The checks of the %s runbook found no cause.",
                       runbook->name);
    return stored;
}
