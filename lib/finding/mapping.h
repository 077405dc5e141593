/* The inside of a linter: its sections, and the values that they give between them. */
#pragma once

#include "base/buffer.h"
#include "finding/linter.h"

#include <jansson.h>
#include <regex.h>

enum { MOST_LAYERS = 12 };

struct linter {
    const char *name;
    const struct linters *among;
    const struct config_section *layers[MOST_LAYERS]; /* The one that has the last word is first. */
    size_t count;
};

/* The value in the first layer that has the key, or NULL. */
const char *mapping_text(const struct linter *linter, const char *key);

/* Adds the items of a list: those of every layer if the key repeats, or else of the first. */
void mapping_list(const struct linter *linter, const char *key, struct list *items);

/* Each entry for a key, through all the layers. */
#define mapping_foreach(entry, linter, key)                                                        \
    for (const struct config_entry *entry = mapping_next(linter, key, NULL); (entry) != NULL;      \
         (entry) = mapping_next(linter, key, entry))
const struct config_entry *mapping_next(const struct linter *linter, const char *key,
                                        const struct config_entry *after);

/* The advice for a code, or NULL. */
const char *mapping_advice(const struct linter *linter, const char *code);

/* A JSON value, with the values that it lies within. */
struct nesting {
    const json_t *value;
    const struct nesting *outer;
};

/* Follows a path of length bytes, such as "range.start.0", from the innermost value that has it. */
const json_t *nesting_find(const struct nesting *nesting, const char *path, size_t length);

/* Puts a template such as "SC{code}" in out. False if a path leads to no text or number. */
bool nesting_fill(const struct nesting *nesting, const char *template, struct buffer *out);

/* A regular expression whose groups may have names, as in (?<file>...). */
struct line_pattern {
    regex_t compiled;
    struct list names; /* Of each group in turn; "" if it has none. */
};

/* Release it only if it compiled. */
bool line_pattern_compile(struct line_pattern *pattern, const char *text, struct error *error);
void line_pattern_release(struct line_pattern *pattern);

/* A new object of the named groups' texts, or NULL if the line does not match. */
json_t *line_pattern_match(const struct line_pattern *pattern, const char *line);
