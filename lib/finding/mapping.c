#include "finding/mapping.h"

#include "base/pattern.h"
#include "base/text.h"
#include "json/field.h"

#include <fnmatch.h>
#include <stdlib.h>

#define ADVICE "advice."

const struct config_entry *mapping_next(const struct linter *linter, const char *key,
                                        const struct config_entry *after) {
    for (size_t i = 0; i < linter->count; i++) {
        config_foreach_value (entry, linter->layers[i], key) {
            if (after == NULL)
                return entry;
            if (entry == after)
                after = NULL;
        }
    }
    return NULL;
}

const char *mapping_text(const struct linter *linter, const char *key) {
    const struct config_entry *entry = mapping_next(linter, key, NULL);
    return entry != NULL ? entry->value : NULL;
}

void mapping_list(const struct linter *linter, const char *key, struct list *items) {
    const struct key_spec *spec = linter->layers[0]->spec->keys;
    while (spec->name != NULL && !text_is(spec->name, key))
        spec++;
    mapping_foreach (entry, linter, key) {
        list_split(items, entry->value, "\n");
        if (!spec->repeats)
            return;
    }
}

const char *mapping_advice(const struct linter *linter, const char *code) {
    AUTO_FREE char *key = xformat(ADVICE "%s", code);
    for (size_t i = 0; i < linter->count; i++) {
        const struct config_section *layer = linter->layers[i];
        const char *advice = config_text(layer, key, NULL);
        for (size_t j = 0; j < layer->count && advice == NULL; j++) {
            if (fnmatch(layer->entries[j].key, key, 0) == 0)
                advice = layer->entries[j].value;
        }
        if (advice != NULL)
            return advice;
    }
    return NULL;
}

static const json_t *follow(const json_t *value, const char *path, const char *end) {
    while (value != NULL && path < end) {
        const char *dot = memchr(path, '.', (size_t)(end - path));
        AUTO_FREE char *step = xstrndup(path, (size_t)((dot != NULL ? dot : end) - path));
        char *rest;
        const size_t place = strtoul(step, &rest, 10);
        if (json_is_array(value) && *step != '\0' && *rest == '\0')
            value = json_array_get(value, place);
        else if (*step != '\0')
            value = json_object_get(value, step);
        path = dot != NULL ? dot + 1 : end;
    }
    return value;
}

const json_t *nesting_find(const struct nesting *nesting, const char *path, size_t length) {
    const json_t *found = NULL;
    for (; nesting != NULL && found == NULL; nesting = nesting->outer)
        found = follow(nesting->value, path, path + length);
    return found;
}

bool nesting_fill(const struct nesting *nesting, const char *template, struct buffer *out) {
    buffer_cut(out, 0);
    for (const char *open, *close;
         (open = strchr(template, '{')) != NULL && (close = strchr(open, '}')) != NULL;
         template = close + 1) {
        const json_t *value = nesting_find(nesting, open + 1, (size_t)(close - open - 1));
        buffer_add(out, template, (size_t)(open - template));
        if (json_string_length(value) > 0)
            buffer_add_text(out, json_string_value(value));
        else if (json_is_number(value) || json_is_boolean(value))
            tree_write(out, value);
        else
            return false;
    }
    buffer_add_text(out, template);
    return true;
}

/* How much of a regular expression, from here, cannot open a group. */
static size_t atom_length(const char *text) {
    if (*text != '[')
        return *text == '\\' && text[1] != '\0' ? 2 : 1;
    const char *at = text + 1 + (text[1] == '^');
    for (const char *first = at; *at != '\0' && (*at != ']' || at == first); at++) {
        const char *class_end = text_starts(at, "[:") ? strstr(at, ":]") : NULL;
        at = class_end != NULL ? class_end + 1 : at + (*at == '\\' && at[1] != '\0');
    }
    return (size_t)(at - text);
}

bool line_pattern_compile(struct line_pattern *pattern, const char *text, struct error *error) {
    AUTO_BUFFER plain = {0};
    pattern->names = (struct list){0};
    for (const char *at = text; *at != '\0';) {
        const bool is_named = text_starts(at, "(?<") && strchr(at, '>') != NULL;
        const size_t name_length = is_named ? strcspn(at + 3, ">") : 0;
        if (*at == '(' && !text_starts(at, "(?i)"))
            list_add_part(&pattern->names, is_named ? at + 3 : "", name_length);
        buffer_add(&plain, at, atom_length(at));
        at += is_named ? strlen("(?<>") + name_length : atom_length(at);
    }
    if (pattern_compile(&pattern->compiled, buffer_text(&plain), PATTERN_LINE, error))
        return true;
    list_release(&pattern->names);
    return false;
}

void line_pattern_release(struct line_pattern *pattern) {
    regfree(&pattern->compiled);
    list_release(&pattern->names);
}

json_t *line_pattern_match(const struct line_pattern *pattern, const char *line) {
    const size_t count = pattern->names.count;
    AUTO_FREE regmatch_t *groups = xalloc(count + 1, sizeof *groups);
    /* Placing the groups costs far more than learning that there is no match. */
    if (regexec(&pattern->compiled, line, 0, NULL, 0) != 0 ||
        regexec(&pattern->compiled, line, count + 1, groups, 0) != 0)
        return NULL;
    json_t *named = json_object();
    for (size_t i = 0; i < count; i++) {
        const regmatch_t *group = &groups[i + 1];
        if (*pattern->names.items[i] != '\0' && group->rm_eo > group->rm_so)
            json_object_set_new(
                named, pattern->names.items[i],
                tree_bytes(line + group->rm_so, (size_t)(group->rm_eo - group->rm_so)));
    }
    return named;
}
