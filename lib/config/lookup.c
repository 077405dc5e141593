/* Reading values out of a parsed file. */
#include "base/file.h"
#include "base/text.h"
#include "config/value.h"

#include <stdlib.h>

enum { SECRET_FILE_LIMIT = 64 * 1024 };

const struct config_section *config_next(const struct config *config, const char *type,
                                         const struct config_section *after) {
    for (size_t i = after != NULL ? (size_t)(after - config->sections) + 1 : 0; i < config->count;
         i++) {
        if (text_is(config->sections[i].spec->type, type))
            return &config->sections[i];
    }
    return NULL;
}

const struct config_entry *config_next_value(const struct config_section *section, const char *key,
                                             const struct config_entry *after) {
    if (section == NULL)
        return NULL;
    for (size_t i = after != NULL ? (size_t)(after - section->entries) + 1 : 0; i < section->count;
         i++) {
        if (text_is(section->entries[i].key, key))
            return &section->entries[i];
    }
    return NULL;
}

const struct config_section *config_find(const struct config *config, const char *type,
                                         const char *name) {
    config_foreach (section, config, type) {
        if (text_is(section->name, name))
            return section;
    }
    return NULL;
}

const char *config_text(const struct config_section *section, const char *key, const char *absent) {
    const struct config_entry *entry = config_next_value(section, key, NULL);
    return entry != NULL ? entry->value : absent;
}

bool config_flag(const struct config_section *section, const char *key, bool absent) {
    return text_is(config_text(section, key, absent ? "yes" : "no"), "yes");
}

int64_t config_number(const struct config_section *section, const char *key, int64_t absent) {
    const struct config_entry *entry = config_next_value(section, key, NULL);
    return entry != NULL ? strtoll(entry->value, NULL, 10) : absent;
}

double config_amount(const struct config_section *section, const char *key, double absent) {
    const struct config_entry *entry = config_next_value(section, key, NULL);
    return entry != NULL ? strtod(entry->value, NULL) : absent;
}

int64_t config_duration(const struct config_section *section, const char *key, int64_t absent) {
    return config_number(section, key, absent); /* Stored in milliseconds. */
}

void config_list(const struct config_section *section, const char *key, struct list *items) {
    config_foreach_value (entry, section, key) {
        list_split(items, entry->value, "\n");
    }
}

static char *read_secret(const struct config_entry *entry, struct error *error) {
    if (!entry->in_file)
        return value_expand(entry->value, error);
    AUTO_BUFFER contents = {0};
    if (!file_read_text(entry->value, SECRET_FILE_LIMIT, &contents, error))
        return NULL;
    const char *secret = text_trim(contents.data);
    if (*secret != '\0')
        return xstrdup(secret);
    error_set(error, EX_CONFIG, "%s is empty", entry->value);
    return NULL;
}

bool config_secrets(const struct config_section *section, const char *key, struct list *secrets,
                    struct error *error) {
    config_foreach_value (entry, section, key) {
        char *secret = read_secret(entry, error);
        if (secret == NULL)
            return fail(error, EX_CONFIG, "%s:%d: %s: %s", section->config->path, entry->line, key,
                        error->message);
        list_adopt(secrets, secret);
    }
    return true;
}

void config_secrets_at_hand(const struct config *config, struct list *secrets) {
    for (size_t i = 0; i < config->count; i++) {
        const struct config_section *section = &config->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            const struct config_entry *entry = &section->entries[j];
            struct error unset;
            char *secret =
                entry->secret && !entry->in_file ? value_expand(entry->value, &unset) : NULL;
            if (secret != NULL)
                list_adopt(secrets, secret);
        }
    }
}

bool config_blame(const struct config_section *section, const char *key, struct error *error) {
    const struct config_entry *entry = config_next_value(section, key, NULL);
    return fail(error, EX_CONFIG, "%s:%d: %s", section->config->path,
                entry != NULL ? entry->line : section->line, error->message);
}
