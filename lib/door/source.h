/* A [source NAME] section, with its secrets read and checked. */
#pragma once

#include "config/ini.h"

struct source {
    const char *name;
    const struct config_section
        *section; /* NULL for a chat platform that calls back, or a bearer. */
    const struct auth_scheme *scheme;
    const char *header; /* Where the proof is; NULL if it is in no header. */
    const char *timestamp_header;
    struct list secrets;
    char *fault; /* Why it can let nothing in; NULL if it can. */
};

/* Always fills in source, which borrows from section: what is wrong goes in its fault. */
void source_load(struct source *source, const struct config_section *section);

/* The same for whoever bears the secret of a key in some other section. */
void source_load_bearer(struct source *source, const struct config_section *section,
                        const char *key);

void source_release(struct source *source);
