#include "dialect/shape.h"

#include "base/text.h"
#include "dialect/value.h"

#include <stdlib.h>

enum { LONGEST_LINEAGE = 8 };

/* A section, the one that it is like, and so on. */
struct lineage {
    const struct config_section *sections[LONGEST_LINEAGE];
    size_t count;
};

static bool parse_template(struct shape_line *line, struct phrase phrase, struct error *error) {
    return template_parse(&line->template, phrase, error);
}

static bool parse_condition(struct shape_line *line, struct phrase phrase, struct error *error) {
    return condition_parse(&line->condition, phrase, error);
}

/* Braces are not needed here, but are what the neighbouring keys teach the hand to type. */
static bool parse_path(struct shape_line *line, struct phrase phrase, struct error *error) {
    const bool braced = *phrase.at == '{';
    phrase.at += braced;
    return expression_parse(&line->expression, &phrase, error) &&
           (text_is(phrase.at, braced ? "}" : "") ||
            fail(error, EX_CONFIG, "expected one path, or several with | between"));
}

static bool parse_level_words(struct shape_line *line, struct phrase phrase, struct error *error) {
    list_split(&line->words, phrase.at, ",");
    char name[sizeof "critical" + 1];
    text_squash(name, sizeof name, line->suffix, strlen(line->suffix));
    line->is_level = !text_is(name, "none");
    line->level = level_from_name(name, LEVEL_MEDIUM);
    return !line->is_level || text_is(name, level_name(line->level)) ||
           fail(error, EX_CONFIG, "the levels are critical, high, medium, low, info and none");
}

static const struct {
    const char *name; /* One that ends in "." stands for every key that begins with it. */
    bool (*parse)(struct shape_line *line, struct phrase phrase, struct error *error);
} keys[SHAPE_KEYS] = {
    [KEY_WHEN] = {"when", parse_condition},
    [KEY_ALERTS] = {"alerts", parse_path},
    [KEY_IGNORE] = {"ignore", parse_condition},
    [KEY_NOTICE] = {"notice", parse_template},
    [KEY_RESOLVED] = {"resolved", parse_condition},
    [KEY_TITLE] = {"title", parse_template},
    [KEY_BODY] = {"body", parse_template},
    [KEY_RULE] = {"rule", parse_template},
    [KEY_URL] = {"url", parse_template},
    [KEY_STARTED] = {"started", parse_template},
    [KEY_ENDED] = {"ended", parse_template},
    [KEY_LEVEL] = {"level", parse_template},
    [KEY_LEVEL_WORDS] = {"level.", parse_level_words},
    [KEY_LABELS] = {"labels", parse_path},
    [KEY_LABEL] = {"label.", parse_template},
    [KEY_FINGERPRINT] = {"fingerprint", parse_template},
};

static bool trace_lineage(struct lineage *lineage, const struct config_section *section,
                          const struct config *shipped, struct error *error) {
    for (;;) {
        lineage->sections[lineage->count++] = section;
        const char *like = config_text(section, "like", NULL);
        if (like == NULL)
            return true;
        const struct config_section *model = config_find(section->config, "dialect", like);
        if (model == NULL || model == section)
            model = config_find(shipped, "dialect", like);
        if (model != NULL && lineage->count < LONGEST_LINEAGE) {
            section = model;
            continue;
        }
        if (model == NULL)
            error_set(error, EX_CONFIG, "like: there is no [dialect %s]", like);
        else
            error_set(error, EX_CONFIG, "like: these sections are like one another in a circle");
        return config_blame(section, "like", error);
    }
}

/* The nearest section that sets a key, or NULL. */
static const struct config_section *setter(const struct lineage *lineage, const char *key) {
    for (size_t i = 0; i < lineage->count; i++) {
        const struct config_section *section = lineage->sections[i];
        /* Under another name, a copied "when" would claim every payload of the original. */
        if (text_is(key, "when") && !text_is(section->name, lineage->sections[0]->name))
            return NULL;
        if (config_next_value(section, key, NULL) != NULL)
            return section;
    }
    return NULL;
}

/* A no-break space, pasted from a web page, would become part of a key that then never matches. */
static char *with_plain_spaces(const char *text) {
    struct buffer plain = {0};
    for (; *text != '\0'; text++) {
        const bool no_break = text_starts(text, NO_BREAK_SPACE);
        text += no_break;
        buffer_add_byte(&plain, no_break ? ' ' : *text);
    }
    return buffer_detach(&plain);
}

static bool compile_entry(struct shape *shape, const struct config_entry *entry,
                          const char *key_prefix, struct error *error) {
    for (size_t i = 0; i < SHAPE_KEYS; i++) {
        const char *name = keys[i].name;
        if (!text_starts(entry->key, name) ||
            (entry->key[strlen(name)] != '\0' && !text_ends(name, ".")))
            continue;
        struct shape_key *key = &shape->keys[i];
        key->lines = xresize(key->lines, key->count + 1, sizeof *key->lines);
        struct shape_line *line = &key->lines[key->count++];
        *line = (struct shape_line){.suffix = entry->key + strlen(name)};
        AUTO_FREE char *value = with_plain_spaces(entry->value);
        return keys[i].parse(line, (struct phrase){value, key_prefix}, error);
    }
    return true;
}

static bool compile_lineage(struct shape *shape, const struct lineage *lineage,
                            struct error *error) {
    const char *key_prefix = config_text(setter(lineage, "key-prefix"), "key-prefix", "");
    for (size_t i = 0; i < lineage->count; i++) {
        const struct config_section *section = lineage->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            const struct config_entry *entry = &section->entries[j];
            if (setter(lineage, entry->key) == section &&
                !compile_entry(shape, entry, key_prefix, error))
                return fail_within(error, "%s:%d: %s", section->config->path, entry->line,
                                   entry->key);
        }
    }
    return true;
}

static bool inherited_flag(const struct lineage *lineage, const char *key, bool absent) {
    return config_flag(setter(lineage, key), key, absent);
}

void shape_compile(struct shape *shape, const struct config_section *section,
                   const struct config *shipped) {
    *shape = (struct shape){.section = section,
                            .dialect = xstrndup(section->name, strcspn(section->name, "."))};
    struct lineage lineage = {0};
    struct error error;
    if (!trace_lineage(&lineage, section, shipped, &error) ||
        !compile_lineage(shape, &lineage, &error))
        shape->fault = xstrdup(error.message);
    const char *format = config_text(setter(&lineage, "format"), "format", "json");
    shape->format = text_is(format, "json")   ? FORMAT_JSON
                    : text_is(format, "text") ? FORMAT_TEXT
                                              : FORMAT_ANY;
    shape->fingerprint_labels = inherited_flag(&lineage, "fingerprint-labels", false);
    shape->task = inherited_flag(&lineage, "task", false);
    shape->reopens = inherited_flag(&lineage, "reopens", false);
    shape->recovers = inherited_flag(&lineage, "recovers", shape->keys[KEY_RESOLVED].count > 0);
}

void shape_release(struct shape *shape) {
    for (size_t key = 0; key < SHAPE_KEYS; key++) {
        for (size_t i = 0; i < shape->keys[key].count; i++) {
            struct shape_line *line = &shape->keys[key].lines[i];
            template_release(&line->template);
            condition_release(&line->condition);
            expression_release(&line->expression);
            list_release(&line->words);
        }
        free(shape->keys[key].lines);
    }
    free(shape->dialect);
    free(shape->fault);
}

bool shape_holds(const struct shape *shape, enum shape_key_name key, const struct scope *scope,
                 struct buffer *scratch) {
    shape_foreach (line, shape, key) {
        if (condition_holds(&line->condition, scope, scratch))
            return true;
    }
    return false;
}

bool shape_fill(struct buffer *text, const struct shape *shape, enum shape_key_name key,
                const struct scope *scope) {
    buffer_clear(text);
    shape_foreach (line, shape, key) {
        if (template_add(text, &line->template, scope))
            return true;
    }
    return false;
}
