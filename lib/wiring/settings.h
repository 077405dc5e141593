/* An agent's settings file. Only its "hooks" member is ever rewritten; every other byte stays. */
#pragma once

#include "base/buffer.h"
#include "wiring/provider.h"

struct settings_file {
    char *path;
    bool exists;
    json_t *tree; /* An object, as is its "hooks" if it has one. */

    struct buffer text;  /* As it is on disk. */
    struct buffer plain; /* The same with spaces for comments and a byte order mark. */
};

#define AUTO_SETTINGS_FILE AUTO(settings_file_release) struct settings_file

void settings_file_release(struct settings_file *settings);

/* Fills zeroed settings from provider_path. A file that is missing or blank has none. */
bool settings_read(struct settings_file *settings, const struct provider *provider,
                   const char *project, struct error *error);

/* Replaces the file in one step, with these hooks; if they are empty, with no such member. */
bool settings_write(const struct settings_file *settings, const json_t *hooks, struct error *error);

/* The first handler of an event that runs a hook-guard, or NULL. matcher gets that of its group. */
const json_t *settings_guard(const struct settings_file *settings, const char *event,
                             const char **matcher);
