/* Where each coding agent keeps its hooks, and which of them hook-guard wants. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct provider {
    const char *name; /* Also that of its program. */
    const char *folder;
    const char *file;
    const char *variable;     /* That moves the user's folder, */
    bool variable_is_home;    /* or the home that it is in. */
    const char *gate;         /* The event before a tool. */
    const char *other_events; /* With spaces between; the first is that after a tool. */
    const char *post_events;  /* Those that tell hook-post what a run is doing. */
    const char *shell_tool;
    const char *write_tool;
    const char *own_members; /* JSON, as is the next: what its payloads have besides the usual. */
    const char *response;    /* Of a command that worked. */
    int timeout;             /* In its own unit. */
    bool takes_comments;     /* In its settings. */
    const char *caveat;      /* What the user has yet to do after a sync; or NULL. */
};

/* Ends in an empty row. */
extern const struct provider providers[];

/* The settings file of the user, or of the project in a folder. The caller frees it. */
char *provider_path(const struct provider *provider, const char *project);

/* The "hooks" member that runs this very program, as a new reference. config_path may be NULL. */
json_t *provider_hooks(const struct provider *provider, const char *config_path);

/* Whether a hook's command is just what provider_hooks writes, for any path and configuration. */
bool command_is_synced(const char *command);

/* The same two for the hook-post beside this program. */
json_t *provider_post_hooks(const struct provider *provider);
bool command_is_synced_post(const char *command);

/* The hook-guard that a command starts with, synced or not; else NULL. The caller frees it. */
char *command_guard_path(const char *command);
