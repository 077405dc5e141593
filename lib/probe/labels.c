#include "probe/labels.h"

#include "base/pattern.h"
#include "base/stop.h"
#include "base/text.h"
#include "config/matcher.h"
#include "probe/values.h"
#include "json/field.h"

enum { MOST_CAPTURES = 16 };

static void set_parts(json_t *values, const char *name, const struct list *parts) {
    AUTO_FREE char *key = xformat("%s...", name);
    json_object_set_new(values, key, tree_from_list(parts));
}

/* Returns false if there is no such place. */
static bool take_place(struct inquiry *inquiry, json_t *values, const char *name, const char *type,
                       const char *path) {
    json_auto_t *place = venue_place(inquiry->venue, path);
    if (!json_is_true(json_object_get(place, text_is(type, "folder") ? "folder" : "exists")))
        return false;
    AUTO_LIST parts = {0};
    tree_to_list(json_object_get(place, "parts"), &parts);
    if (!json_is_true(json_object_get(place, "whole"))) {
        const bool is_remote = inquiry->venue->remote != NULL;
        AUTO_FREE char *seen = list_join(&parts, ", ");
        AUTO_FREE char *gap =
            xformat("What %s holds%s%.2000s: the sandbox cannot list it until \"read = %s\" is in "
                    "[probe]%s%s.",
                    path, parts.count > 0 ? " outside " : "", seen, path, is_remote ? " on " : "",
                    is_remote ? inquiry->venue->name.text : "");
        inquiry_note_unknown(inquiry, gap);
    }
    set_parts(values, name, &parts);
    return true;
}

void labels_take_readable(const struct inquiry *inquiry, json_t *values) {
    AUTO_LIST parts = {0};
    venue_readable(inquiry->venue, inquiry->config, &parts);
    set_parts(values, VALUES_READ, &parts);
}

/* POSIX has no (?:...), so those take a number too. Returns the first other group's, or 0. */
static size_t first_capture(const char *pattern) {
    size_t number = 0;
    for (const char *at = pattern; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '[' && at[1] != '\0')
            at = strchrnul(at + (at[1] == '^' && at[2] != '\0' ? 3 : 2), ']') - 1;
        else if (text_starts(at, "(?:"))
            number++;
        else if (*at == '(' && at[1] != '?')
            return number < MOST_CAPTURES ? number + 1 : 0;
    }
    return 0;
}

/* What the first "pick" to match captures in text, or NULL; all of it if there is no "pick". */
static char *pick_from(const struct config_section *section, const char *text) {
    char *picked =
        *text != '\0' && config_text(section, "pick", NULL) == NULL ? xstrdup(text) : NULL;
    config_foreach_value (entry, section, "pick") {
        regex_t pattern;
        regmatch_t groups[1 + MOST_CAPTURES];
        struct error impossible; /* It was checked when the file was read. */
        if (picked != NULL || !pattern_compile(&pattern, entry->value, PATTERN_LINE, &impossible))
            continue;
        const regmatch_t *group = &groups[first_capture(entry->value)];
        if (regexec(&pattern, text, COUNT(groups), groups, 0) == 0 && group->rm_eo > group->rm_so)
            picked = xstrndup(text + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
        regfree(&pattern);
    }
    return picked;
}

/* Returns false if the value is unfit, which ends the walk unless the value is optional. */
static bool accept_value(struct inquiry *inquiry, json_t *values,
                         const struct config_section *section, const char *text) {
    const char *type = config_text(section, "type", "word"), *fault = values_fault(text, type);
    const bool is_place = text_among(type, "folder path");
    if (fault == NULL && (!is_place || take_place(inquiry, values, section->name, type, text))) {
        field_set_text(values, section->name, text);
        return true;
    }
    if (config_flag(section, "optional", false) || venue_fault(inquiry->venue) != NULL ||
        stop_requested())
        return false;
    if (fault != NULL)
        inquiry_settle(inquiry, "refused", "Nothing was checked: the alert's %s %s.", section->name,
                       fault);
    else
        inquiry_settle(inquiry, "failed",
                       "Nothing was checked: %s is not a %s that can be seen on %s.", text, type,
                       inquiry->venue->name.text);
    return false;
}

static void list_labels(const struct config_section *section, struct list *labels) {
    config_list(section, "from", labels);
    if (labels->count == 0)
        list_add(labels, section->name);
}

bool labels_take(struct inquiry *inquiry, const struct config_section *section, json_t *values) {
    AUTO_LIST labels = {0};
    list_labels(section, &labels);
    for (size_t i = 0; i < labels.count && text_is(inquiry->outcome, "done"); i++) {
        AUTO_FREE char *text = pick_from(section, matcher_subject(inquiry->event, labels.items[i]));
        if (text != NULL && accept_value(inquiry, values, section, text))
            return true;
    }
    return false;
}

void labels_take_default(struct inquiry *inquiry, const struct config_section *section,
                         json_t *values) {
    AUTO_LIST labels = {0};
    list_labels(section, &labels);
    AUTO_FREE char *text = values_fill_text(values, config_text(section, "default", ""));
    if (!config_flag(section, "optional", false))
        tree_append(inquiry->unknown, "The alert has no \"%s\" label%s%s.", labels.items[0],
                    *text != '\0' ? ", so the checks used " : "", text);
    if (*text != '\0')
        accept_value(inquiry, values, section, text);
}
