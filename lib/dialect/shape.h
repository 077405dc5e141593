/* One [dialect] section, compiled: how to know one shape of payload, and how to read it. */
#pragma once

#include "config/ini.h"
#include "dialect/condition.h"
#include "dialect/template.h"
#include "record/level.h"

enum shape_format {
    FORMAT_JSON,
    FORMAT_TEXT, /* The whole body is one string. */
    FORMAT_ANY,  /* The whole body is one value: JSON if it can be, else a string. */
};

/* One line of a section, of which the key says which member is used. */
struct shape_line {
    const char *suffix; /* What follows the dot of label.NAME or level.NAME. */
    struct template template;
    struct condition condition;
    struct expression expression;

    /* For level.NAME: the sender's words, and what they mean. */
    struct list words;
    bool is_level;
    enum level level;
};

struct shape_key {
    struct shape_line *lines;
    size_t count;
};

enum shape_key_name {
    KEY_WHEN,
    KEY_ALERTS,
    KEY_IGNORE,
    KEY_NOTICE,
    KEY_RESOLVED,
    KEY_TITLE,
    KEY_BODY,
    KEY_RULE,
    KEY_URL,
    KEY_STARTED,
    KEY_ENDED,
    KEY_LEVEL,
    KEY_LEVEL_WORDS,
    KEY_LABELS,
    KEY_LABEL,
    KEY_FINGERPRINT,
    SHAPE_KEYS
};

struct shape {
    const struct config_section *section; /* Its name is DIALECT or DIALECT.SHAPE. */
    char *dialect;
    char *fault; /* Why it could not be compiled, or NULL. */
    enum shape_format format;
    bool fingerprint_labels;
    bool task;
    bool recovers;
    bool reopens;
    struct shape_key keys[SHAPE_KEYS];
};

// NOLINTBEGIN(bugprone-macro-parentheses): line is a name that is being declared.
#define shape_foreach(line, shape, key)                                                            \
    for (const struct shape_line *line = (shape)->keys[key].lines;                                 \
         (line) != NULL && (line) < (shape)->keys[key].lines + (shape)->keys[key].count; (line)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Sets shape->fault if it cannot. "like" looks in the section's own file, and then in shipped. */
void shape_compile(struct shape *shape, const struct config_section *section,
                   const struct config *shipped);
void shape_release(struct shape *shape);

/* Whether any line of a key of conditions holds. scratch is working space. */
bool shape_holds(const struct shape *shape, enum shape_key_name key, const struct scope *scope,
                 struct buffer *scratch);

/* Replaces the contents of text with the first of a key's templates that can be filled. */
bool shape_fill(struct buffer *text, const struct shape *shape, enum shape_key_name key,
                const struct scope *scope);
