#include "door/source.h"

#include "base/text.h"
#include "door/auth.h"

#include <sodium.h>
#include <stdlib.h>

/* A key that the scheme would ignore may be a check that its author believes is being made. */
static bool check_keys(const struct source *source, struct error *error) {
    const struct config_section *section = source->section;
    for (size_t i = 0; i < section->count; i++) {
        const struct config_entry *entry = &section->entries[i];
        if (text_among(entry->key, AUTH_KEYS) && !text_among(entry->key, source->scheme->keys))
            error_set(error, EX_CONFIG, "\"%s\" does not go with auth = %s", entry->key,
                      source->scheme->name);
        else if (text_ends(entry->key, "header") && !http_is_token(entry->value))
            error_set(error, EX_CONFIG, "%s: give the header's name alone", entry->key);
        else
            continue;
        return config_blame(section, entry->key, error);
    }
    return true;
}

static bool read_secrets(struct source *source, struct error *error) {
    const struct auth_scheme *scheme = source->scheme;
    if (!config_secrets(source->section, "secret", &source->secrets, error))
        return false;
    if (source->secrets.count == 0 && text_among("secret", scheme->keys)) {
        error_set(error, EX_CONFIG, "auth = %s needs \"secret\" or \"secret-file\"", scheme->name);
        return config_blame(source->section, "auth", error);
    }
    for (size_t i = 0; i < source->secrets.count && scheme->check_secret != NULL; i++) {
        if (!scheme->check_secret(source->secrets.items[i], error))
            return config_blame(source->section, "secret", error);
    }
    return true;
}

static bool prepare(struct source *source, struct error *error) {
    const struct config_section *section = source->section;
    const struct auth_scheme *scheme = auth_find(config_text(section, "auth", ""));
    if (scheme == NULL) {
        error_set(error, EX_CONFIG, "there is no \"auth\"; to let anyone in, say auth = none");
        return config_blame(section, "auth", error);
    }
    source->scheme = scheme;
    source->header = config_text(section, "header", scheme->header);
    source->timestamp_header = config_text(section, "timestamp-header", scheme->timestamp_header);
    return check_keys(source, error) && read_secrets(source, error);
}

void source_load(struct source *source, const struct config_section *section) {
    *source = (struct source){.name = section->name, .section = section};
    struct error error;
    if (!prepare(source, &error))
        source->fault = xformat("source %s: %s", source->name, error.message);
}

void source_load_bearer(struct source *source, const struct config_section *section,
                        const char *key) {
    const struct auth_scheme *scheme = auth_find("bearer");
    *source = (struct source){.name = key, .scheme = scheme, .header = scheme->header};
    struct error error;
    if (!config_secrets(section, key, &source->secrets, &error))
        source->fault = xstrdup(error.message);
}

void source_release(struct source *source) {
    for (size_t i = 0; i < source->secrets.count; i++)
        sodium_memzero(source->secrets.items[i], strlen(source->secrets.items[i]));
    list_release(&source->secrets);
    free(source->fault);
    *source = (struct source){0};
}
