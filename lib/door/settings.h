/*
 * The door's view of the configuration. A door that is kept busy never exits, so it reads the file
 * and the secrets again as it goes. If the file breaks, the last good reading stays in force.
 */
#pragma once

#include "config/config.h"
#include "door/source.h"
#include "http/service.h"

/* Start with {.path = what -c gave}. */
struct settings {
    const char *path;
    struct config *config; /* NULL until a reading succeeds. */
    struct error fault;    /* Of the last reading; its status is 0 if there was none. */
    int64_t next_reading;
    struct source *sources; /* One for each section of config, loaded when first asked for. */
    struct source api;      /* The same. */
};

void settings_release(struct settings *settings);

/* NULL if there is no such source. Needs config. */
const struct source *settings_source(struct settings *settings, const char *name);

/* Those who hold [recv] api-token, as a source. NULL if none is set. Needs config. */
const struct source *settings_api(struct settings *settings);

/* A duration from [recv]. */
int64_t settings_duration(const struct settings *settings, const char *key, int64_t absent);

/*
 * Reads again if it is time to, which ends the life of config and of every source; then sets the
 * timeout and the idle time of the service.
 */
void settings_follow(struct settings *settings, struct http_service *service, bool exits_when_idle);

/* Fails, as the last reading did, if none has ever succeeded. */
bool settings_require(const struct settings *settings, struct error *error);
