/* Stacks the sections of each name, and checks those that we did not write ourselves. */
#include "finding/mapping.h"

#include "base/text.h"
#include "config/keys.h"

#include <stdlib.h>

#define HEADING "[linter "

enum { SOURCES = 3 }; /* The repository's, the user's and the shipped sections. */

static const unsigned char shipped_text[] = {
#include "finding/shipped.conf.inc"
    0};

static const struct section_spec shipped_sections[] = {
    {.type = "linter", .named = true, .keys = linter_keys},
    {0},
};

static bool unknown_linter(const struct linters *linters, const char *name, struct error *error) {
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < linters->count; i++) {
        if (!text_is(linters->all[i].name, name))
            nearest_offer(&nearest, linters->all[i].name);
    }
    return fail(error, EX_USAGE,
                "unknown linter \"%s\"; the nearest is \"%s\", and hookline-linters(5) says how to "
                "add one",
                name, nearest.best);
}

/* A section with "like" stands on that linter's sections, in place of the rest of its own. */
static bool stack(struct linter *linter, const char *name, const struct config *const *sources,
                  struct error *error) {
    for (size_t i = 0; i < SOURCES; i++) {
        const struct config_section *section =
            sources[i] != NULL ? config_find(sources[i], "linter", name) : NULL;
        if (section == NULL)
            continue;
        if (linter->count == MOST_LAYERS) {
            error_set(error, EX_CONFIG, "\"like\" goes in a circle, or too deep");
            return config_blame(linter->layers[0], "like", error);
        }
        linter->layers[linter->count++] = section;
        const char *like = config_text(section, "like", NULL);
        if (like == NULL)
            continue;
        const struct linter *model = linter_require(linter->among, like, error);
        if (model != NULL)
            return stack(linter, model->name, sources, error);
        error->status = EX_CONFIG;
        return config_blame(section, "like", error);
    }
    return true;
}

static bool check_entry(const struct config_entry *entry, struct error *error) {
    const char *open = strrchr(entry->value, '{');
    if (text_among(entry->key, "pattern ignore")) {
        struct line_pattern pattern;
        if (!line_pattern_compile(&pattern, entry->value, error))
            return false;
        const bool has_message = list_has(&pattern.names, "message");
        line_pattern_release(&pattern);
        return has_message || text_is(entry->key, "ignore") ||
               fail(error, EX_CONFIG, "a pattern needs a group (?<message>...)");
    }
    if (text_is(entry->key, "trouble") && entry->value[strspn(entry->value, "0123456789\n")] != 0)
        return fail(error, EX_CONFIG, "trouble takes exit statuses, such as 2, 3");
    if (text_among(entry->key, "tool file uri base line column code level message") &&
        open != NULL && strchr(open, '}') == NULL)
        return fail(error, EX_CONFIG, "a { is not closed");
    return true;
}

static bool check_section(const struct linter *linter, const struct config_section *section,
                          struct error *error) {
    for (size_t i = 0; i < section->count; i++) {
        if (!check_entry(&section->entries[i], error))
            return fail_within(error, "%s:%d", section->config->path, section->entries[i].line);
    }
    if (mapping_text(linter, "findings") != NULL || mapping_text(linter, "pattern") != NULL)
        return true;
    error_set(error, EX_CONFIG, "a new linter needs one of the keys like, findings and pattern");
    return config_blame(section, "like", error);
}

static void add_names(struct linters *linters, const struct config *source) {
    config_foreach (section, source, "linter") {
        if (linter_find(linters, section->name) != NULL)
            continue;
        linters->all = xresize(linters->all, linters->count + 1, sizeof *linters->all);
        linters->all[linters->count++] = (struct linter){.name = section->name, .among = linters};
    }
}

bool linters_load(struct linters *linters, const struct config *user,
                  const struct config *repository, struct error *error) {
    const struct config *const sources[SOURCES] = {repository, user, &linters->shipped};
    if (!config_parse(&linters->shipped, "the shipped linters", (const char *)shipped_text,
                      shipped_sections, error))
        return false;
    add_names(linters, &linters->shipped);
    if (user != NULL)
        add_names(linters, user);
    if (repository != NULL)
        add_names(linters, repository);
    for (struct linter *linter = linters->all; linter < linters->all + linters->count; linter++) {
        if (!stack(linter, linter->name, sources, error))
            return false;
        for (size_t i = 0; i < linter->count; i++) {
            if (linter->layers[i]->config != &linters->shipped &&
                !check_section(linter, linter->layers[i], error))
                return false;
        }
    }
    return true;
}

void linters_release(struct linters *linters) {
    config_release(&linters->shipped);
    free(linters->all);
    *linters = (struct linters){0};
}

const struct linter *linter_find(const struct linters *linters, const char *name) {
    for (size_t i = 0; i < linters->count; i++) {
        if (text_is(linters->all[i].name, basename(name)))
            return &linters->all[i];
    }
    return NULL;
}

const struct linter *linter_require(const struct linters *linters, const char *name,
                                    struct error *error) {
    const struct linter *linter = linter_find(linters, name);
    if (linter == NULL)
        unknown_linter(linters, name, error);
    return linter;
}

bool linter_is_known(const struct config *user, const char *program) {
    AUTO_FREE char *heading = xformat("\n" HEADING "%s]", basename(program));
    return strstr((const char *)shipped_text, heading) != NULL ||
           config_find(user, "linter", basename(program)) != NULL;
}

bool linter_is_mentioned(const struct config *user, const char *text) {
    const size_t length = strlen(text);
    for (const char *at = (const char *)shipped_text; (at = strchr(at + 1, '[')) != NULL;) {
        if (at[-1] != '\n')
            continue;
        at += strlen(HEADING);
        if (memmem(text, length, at, (size_t)(strchrnul(at, ']') - at)) != NULL)
            return true;
    }
    config_foreach (section, user, "linter") {
        if (strstr(text, section->name) != NULL)
            return true;
    }
    return false;
}

bool linter_is_format(const struct linter *linter) {
    return text_among(linter->name, "sarif gcc");
}

bool linter_is_commanded_by(const struct linter *linter, const struct config *file) {
    for (size_t i = 0; i < linter->count; i++) {
        const struct config_section *layer = linter->layers[i];
        for (size_t j = 0; j < layer->count && layer->config == file; j++) {
            if (text_among(layer->entries[j].key,
                           "like flags verb other-verbs formats asides edits-unless"))
                return true;
        }
    }
    return false;
}
