/*
 * The one INI reader. What may be written is given by tables; see hookline.conf(5) for the syntax.
 */
#pragma once

#include "base/list.h"

#include <stdint.h>

enum value_type {
    VALUE_TEXT,
    VALUE_SECRET,   /* Also given as KEY-file; read only when asked for, and never printed. */
    VALUE_PATH,     /* ${VAR} and ~/ are expanded; a relative one starts at the file's folder. */
    VALUE_PATHS,    /* Several of those, with commas between. */
    VALUE_CHOICE,   /* One of the key's choices. */
    VALUE_LIST,     /* Words with commas or spaces between; among the choices, if there are any. */
    VALUE_FLAG,     /* yes or no */
    VALUE_NUMBER,   /* A whole number, not negative. */
    VALUE_AMOUNT,   /* A decimal number, not negative, perhaps after a dollar sign. */
    VALUE_DURATION, /* See duration_parse. */
    VALUE_COMMAND,  /* Words with a shell's quoting; see words_split. */
    VALUE_MATCHERS, /* See matcher.h. */
    VALUE_PATTERN,  /* See pattern.h. */
};

struct key_spec {
    const char *name; /* One that ends in "." stands for every key that begins with it. */
    enum value_type type;
    const char *choices; /* With spaces between. */
    bool repeats;
    bool required;
};

/* Both kinds of table end in an empty row. The keys before any heading have the type "". */
struct section_spec {
    const char *type;
    bool named; /* [type NAME] rather than [type]. */
    const struct key_spec *keys;
    bool dispensable; /* Without it, attention fails open and power fails closed. */
};

struct config_entry {
    char *key;
    char *value; /* Checked against the key's type. */
    int line;
    bool secret;
    bool in_file; /* A secret given as KEY-file: value is the path. */
};

struct config_section {
    const struct section_spec *spec;
    const struct config *config;
    char *name; /* "" if it takes none. */
    int line;
    struct config_entry *entries;
    size_t count;
};

struct config {
    char *path; /* Absolute, or "" when there is no file. */
    char *folder;
    char *state; /* The state folder; set by config_load alone. */
    char *fault; /* The first error that config_salvage got round, or NULL. */
    struct config_section *sections;
    size_t count;
};

#define AUTO_CONFIG AUTO(config_release) struct config

void config_release(struct config *config);

/* Fills an empty config, which must not move afterwards. Errors name the path and the line. */
bool config_parse(struct config *config, const char *path, const char *text,
                  const struct section_spec *specs, struct error *error);

/* Each section of a type, and each entry for a key, in the order written. */
#define config_foreach(section, config, type)                                                      \
    for (const struct config_section *section = config_next(config, type, NULL);                   \
         (section) != NULL; (section) = config_next(config, type, section))
#define config_foreach_value(entry, section, key)                                                  \
    for (const struct config_entry *entry = config_next_value(section, key, NULL);                 \
         (entry) != NULL; (entry) = config_next_value(section, key, entry))

const struct config_section *config_next(const struct config *config, const char *type,
                                         const struct config_section *after);
const struct config_entry *config_next_value(const struct config_section *section, const char *key,
                                             const struct config_entry *after);

/*
 * NULL if the file has no such section. The functions below take that NULL, and give the default.
 */
const struct config_section *config_find(const struct config *config, const char *type,
                                         const char *name);

const char *config_text(const struct config_section *section, const char *key, const char *absent);
bool config_flag(const struct config_section *section, const char *key, bool absent);
int64_t config_number(const struct config_section *section, const char *key, int64_t absent);
double config_amount(const struct config_section *section, const char *key, double absent);
int64_t config_duration(const struct config_section *section, const char *key, int64_t absent);

/* Adds the items of every entry for a key of type VALUE_LIST or VALUE_PATHS. */
void config_list(const struct config_section *section, const char *key, struct list *items);

/* Adds the secret of every entry for key. One that is unset, unreadable or empty is an error. */
bool config_secrets(const struct config_section *section, const char *key, struct list *secrets,
                    struct error *error);

/* Adds every secret that is written in the file or set in the environment; it opens no file. */
void config_secrets_at_hand(const struct config *config, struct list *secrets);

/* Prefixes an error with the file and line of key (of the heading, if absent); returns false. */
bool config_blame(const struct config_section *section, const char *key, struct error *error);
