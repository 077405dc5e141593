#include "notify/route.h"

#include "base/digest.h"
#include "base/text.h"
#include "notify/card.h"
#include "json/field.h"

#include <stdlib.h>

enum { TOPIC_LENGTH = 24 };

struct route {
    const struct config_section *section;
    struct matchers matchers;
    struct list channels;
    struct list group_by;
    bool stops;
};

void routes_load(struct routes *routes, const struct config *config) {
    *routes =
        (struct routes){.config = config, .items = xalloc(config->count, sizeof(struct route))};
    config_foreach (section, config, "route") {
        struct route *route = &routes->items[routes->count++];
        route->section = section;
        matchers_add_key(&route->matchers, section, "match");
        config_list(section, "to", &route->channels);
        config_list(section, "group-by", &route->group_by);
        route->stops = config_flag(section, "stop", false);
    }
}

void routes_release(struct routes *routes) {
    for (size_t i = 0; i < routes->count; i++) {
        matchers_release(&routes->items[i].matchers);
        list_release(&routes->items[i].channels);
        list_release(&routes->items[i].group_by);
    }
    free(routes->items);
}

/* The next route that matches, after the given one (NULL is the start), unless that one stops. */
static const struct route *next_match(const struct routes *routes, const struct route *after,
                                      const json_t *record) {
    if (after != NULL && after->stops)
        return NULL;
    for (size_t i = after != NULL ? (size_t)(after - routes->items) + 1 : 0; i < routes->count;
         i++) {
        if (matchers_hold(&routes->items[i].matchers, record))
            return &routes->items[i];
    }
    return NULL;
}

/* Alerts that lack every one of the labels have nothing in common, so they go by their rule. */
static struct digest_text topic_of(const struct route *route, const json_t *record) {
    AUTO_BUFFER shared = {0};
    for (size_t i = 0; route != NULL && i < route->group_by.count; i++) {
        const char *name = route->group_by.items[i], *value = matcher_subject(record, name);
        if (*value != '\0')
            buffer_printf(&shared, "%s=%zu:%s", name, strlen(value), value);
    }
    if (shared.length == 0)
        buffer_printf(&shared, " %s",
                      field_text(record, *field_text(record, "rule") != '\0' ? "rule" : "title"));
    /* An experiment at a prompt must not use up a real alert's allowance. */
    struct digest_text topic =
        digest_hex(digest_of_pair(field_is(record, "source", "stdin") ? "stdin" : "", shared.data));
    topic.text[TOPIC_LENGTH] = '\0';
    return topic;
}

static void add_addresses(json_t *addresses, const struct route *route, const json_t *record) {
    for (size_t i = 0; i < route->channels.count; i++) {
        if (json_object_get(addresses, route->channels.items[i]) == NULL)
            field_set_text(addresses, route->channels.items[i], topic_of(route, record).text);
    }
}

/* Many alerts have a label called role, which a matcher would find in place of the finding's. */
static json_t *choose_for_finding(const struct routes *routes, const json_t *record) {
    json_t *addresses = json_object();
    json_auto_t *finding = json_deep_copy(record);
    json_object_del(json_object_get(finding, "labels"), "role");
    json_auto_t *roleless = json_copy(finding);
    json_object_del(roleless, "role");
    for (const struct route *route = NULL; (route = next_match(routes, route, finding)) != NULL;) {
        if (!matchers_hold(&route->matchers, roleless))
            add_addresses(addresses, route, finding);
    }
    return addresses;
}

json_t *routes_choose(const struct routes *routes, const json_t *record) {
    if (card_is_finding(record))
        return choose_for_finding(routes, record);
    json_t *addresses = json_object();
    for (const struct route *route = NULL; (route = next_match(routes, route, record)) != NULL;)
        add_addresses(addresses, route, record);
    if (json_object_size(addresses) > 0)
        return addresses;
    config_foreach (channel, routes->config, "channel") {
        field_set_text(addresses, channel->name, topic_of(NULL, record).text);
    }
    if (json_object_size(addresses) == 0)
        field_set_text(addresses, STDERR_CHANNEL, topic_of(NULL, record).text);
    return addresses;
}

bool routes_single_out(const struct routes *routes, const json_t *record) {
    json_auto_t *firing = json_pack("{s:s, s:s}", "kind", "event", "status", "firing");
    json_object_update_missing(firing, (json_t *)record);
    for (const struct route *route = NULL; (route = next_match(routes, route, record)) != NULL;) {
        if (!matchers_hold(&route->matchers, firing))
            return true;
    }
    return false;
}

const struct config_section *routes_setting(const struct routes *routes, const json_t *record,
                                            const char *key) {
    for (const struct route *route = NULL; (route = next_match(routes, route, record)) != NULL;) {
        if (config_text(route->section, key, NULL) != NULL)
            return route->section;
    }
    return config_find(routes->config, "notify", "");
}
