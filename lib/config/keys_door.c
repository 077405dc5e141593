/* The keys of [source NAME] and [recv]; see hook-recv(1). */
#include "config/keys.h"

#include "base/text.h"

const struct key_spec source_keys[] = {
    {.name = "dialect", .type = VALUE_TEXT},
    {.name = "auth",
     .type = VALUE_CHOICE,
     .choices = "none bearer basic token hmac github grafana jira pagerduty sentry slack "
                "standard-webhooks"},
    {.name = "secret", .type = VALUE_SECRET, .repeats = true},
    {.name = "user", .type = VALUE_TEXT},
    {.name = "header", .type = VALUE_TEXT},
    {.name = "parameter", .type = VALUE_TEXT},
    {.name = "timestamp-header", .type = VALUE_TEXT},
    {.name = "window", .type = VALUE_DURATION},
    {0},
};

const struct key_spec recv_keys[] = {
    {.name = "address", .type = VALUE_TEXT},
    {.name = "api-token", .type = VALUE_SECRET, .repeats = true},
    {.name = "start", .type = VALUE_COMMAND},
    {.name = "socket", .type = VALUE_PATH},
    {.name = "idle", .type = VALUE_DURATION},
    {.name = "patience", .type = VALUE_DURATION},
    {.name = "timeout", .type = VALUE_DURATION},
    {0},
};

bool config_check_sources(const struct config *config, struct error *error) {
    config_foreach (source, config, "source") {
        if (text_among(source->name, "stdin heartbeat")) {
            error_set(error, EX_CONFIG, "the source \"%s\" is kept for %s", source->name,
                      text_is(source->name, "stdin") ? "bare payloads" : "missed heartbeats");
            return config_blame(source, "", error);
        }
    }
    const struct config_section *recv = config_find(config, "recv", "");
    if (config_duration(recv, "timeout", 1) == 0) {
        error_set(error, EX_CONFIG, "timeout: no request can arrive in no time");
        return config_blame(recv, "timeout", error);
    }
    return true;
}
