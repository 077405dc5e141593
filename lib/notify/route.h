/* Which channels a record's card goes to. */
#pragma once

#include "config/config.h"
#include "config/matcher.h"

/* Where cards go when no channel is configured. No [channel] can have this name. */
#define STDERR_CHANNEL "(stderr)"

struct routes {
    const struct config *config;
    struct route *items;
    size_t count;
};

void routes_load(struct routes *routes, const struct config *config);
void routes_release(struct routes *routes);

/*
 * Adds the channels of each route that matches, up to one that stops; if none does, every channel.
 */
void routes_choose(const struct routes *routes, const json_t *record, struct list *channels);
