/* The keys of routes and of the notifier; see hook-notify(1). */
#include "config/keys.h"

#include "base/text.h"

const struct key_spec notify_keys[] = {
    {.name = "public-url", .type = VALUE_TEXT},
    {.name = "button-life", .type = VALUE_DURATION},
    {.name = "button-silence", .type = VALUE_DURATION},
    {0},
};

const struct key_spec route_keys[] = {
    {.name = "match", .type = VALUE_MATCHERS, .repeats = true},
    {.name = "to", .type = VALUE_LIST, .required = true},
    {.name = "stop", .type = VALUE_FLAG},
    {0},
};

static bool check_route(const struct config_section *route, struct error *error) {
    AUTO_LIST channels = {0};
    config_list(route, "to", &channels);
    for (size_t i = 0; i < channels.count; i++) {
        const char *name = channels.items[i];
        if (!text_is(name, "none") && config_find(route->config, "channel", name) == NULL) {
            error_set(error, EX_CONFIG, "to: there is no [channel %s]", name);
            return config_blame(route, "to", error);
        }
    }
    return true;
}

bool config_check_notify(const struct config *config, struct error *error) {
    config_foreach (route, config, "route") {
        if (!check_route(route, error))
            return false;
    }
    return true;
}
