#include "notify/route.h"

#include "base/text.h"

#include <stdlib.h>

struct route {
    struct matchers matchers;
    struct list channels;
    bool stops;
};

void routes_load(struct routes *routes, const struct config *config) {
    *routes =
        (struct routes){.config = config, .items = xalloc(config->count, sizeof(struct route))};
    config_foreach (section, config, "route") {
        struct route *route = &routes->items[routes->count++];
        matchers_add_key(&route->matchers, section, "match");
        config_list(section, "to", &route->channels);
        route->stops = config_flag(section, "stop", false);
    }
}

void routes_release(struct routes *routes) {
    for (size_t i = 0; i < routes->count; i++) {
        matchers_release(&routes->items[i].matchers);
        list_release(&routes->items[i].channels);
    }
    free(routes->items);
}

void routes_choose(const struct routes *routes, const json_t *record, struct list *channels) {
    bool matched = false;
    for (size_t i = 0; i < routes->count; i++) {
        const struct route *route = &routes->items[i];
        if (!matchers_hold(&route->matchers, record))
            continue;
        matched = true;
        for (size_t j = 0; j < route->channels.count; j++) {
            const char *name = route->channels.items[j];
            if (!text_is(name, "none") && !list_has(channels, name))
                list_add(channels, name);
        }
        if (route->stops)
            break;
    }
    if (matched)
        return;
    config_foreach (channel, routes->config, "channel") {
        list_add(channels, channel->name);
    }
    if (channels->count == 0)
        list_add(channels, STDERR_CHANNEL);
}
