/*
 * Routes: which channels a record's card goes to, what it is grouped with there, and how long a
 * critical may go unanswered. Addresses are an object with a topic for each channel's name; cards
 * with the same topic are related.
 */
#pragma once

#include "config/config.h"
#include "config/matcher.h"

/* Where cards go when no channel is configured. No [channel] can have this name. */
#define STDERR_CHANNEL "(stderr)"

/* The address of a card that is dropped on purpose. */
#define NO_CHANNEL "none"

struct routes {
    const struct config *config;
    struct route *items;
    size_t count;
};

void routes_load(struct routes *routes, const struct config *config);
void routes_release(struct routes *routes);

/*
 * New addresses: those of each route that matches, up to one that stops; else every channel.
 * A role's finding gets only those of the routes that match because of its role, so perhaps none.
 */
json_t *routes_choose(const struct routes *routes, const json_t *record);

/* Whether a route matches a report, a recovery or the like that would not match its verdict. */
bool routes_single_out(const struct routes *routes, const json_t *record);

/* The section that gives a key for this alert: the first route to match that has it, or [notify].
 */
const struct config_section *routes_setting(const struct routes *routes, const json_t *record,
                                            const char *key);
