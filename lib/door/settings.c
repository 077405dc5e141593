#include "door/settings.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>

#define READING_INTERVAL SECOND
#define DEFAULT_TIMEOUT (10 * SECOND)
#define DEFAULT_IDLE MINUTE

static void discard(struct config *config) {
    config_release(config);
    free(config);
}

void settings_release(struct settings *settings) {
    if (settings->config == NULL)
        return;
    for (size_t i = 0; i < settings->config->count; i++)
        source_release(&settings->sources[i]);
    free(settings->sources);
    source_release(&settings->api);
    discard(settings->config);
    settings->config = NULL;
}

/* A pipe can be read only once, and an editor that is saving a file may have just emptied it. */
static bool can_read_again(const struct config *config) {
    struct stat status;
    return *config->path == '\0' ||
           (stat(config->path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0);
}

static void refresh(struct settings *settings) {
    if (clock_elapsed() < settings->next_reading)
        return;
    settings->next_reading = clock_elapsed() + READING_INTERVAL;
    if (settings->config != NULL && !can_read_again(settings->config))
        return;
    struct config *config = xalloc(1, sizeof *config);
    struct error error;
    if (config_salvage(config, settings->path, &error)) {
        settings_release(settings);
        settings->config = config;
        settings->sources = xalloc(config->count + 1, sizeof *settings->sources);
        settings->fault = (struct error){0};
        return;
    }
    discard(config);
    if (settings->config != NULL && !text_is(error.message, settings->fault.message))
        complain("%s; going on with the configuration as it was", error.message);
    settings->fault = error;
}

const struct source *settings_source(struct settings *settings, const char *name) {
    const struct config_section *section = config_find(settings->config, "source", name);
    if (section == NULL)
        return NULL;
    struct source *source = &settings->sources[section - settings->config->sections];
    if (source->section == NULL)
        source_load(source, section);
    return source;
}

const struct source *settings_api(struct settings *settings) {
    const struct config_section *recv = config_find(settings->config, "recv", "");
    if (config_text(recv, "api-token", NULL) == NULL)
        return NULL;
    if (settings->api.name == NULL)
        source_load_bearer(&settings->api, recv, "api-token");
    return &settings->api;
}

int64_t settings_duration(const struct settings *settings, const char *key, int64_t absent) {
    if (settings->config == NULL)
        return absent;
    return config_duration(config_find(settings->config, "recv", ""), key, absent);
}

void settings_follow(struct settings *settings, struct http_service *service,
                     bool exits_when_idle) {
    refresh(settings);
    service->timeout = settings_duration(settings, "timeout", DEFAULT_TIMEOUT);
    if (exits_when_idle)
        service->idle = settings_duration(settings, "idle", DEFAULT_IDLE);
}

bool settings_require(const struct settings *settings, struct error *error) {
    return settings->config != NULL ||
           fail(error, settings->fault.status, "%s", settings->fault.message);
}
