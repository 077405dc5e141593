/* An alert only ever picks among the [host] sections: none of its text goes any further. */
#include "host/host.h"

#include "base/text.h"
#include "config/matcher.h"
#include "json/field.h"

#include <arpa/inet.h>
#include <strings.h>

static void add_bare_name(struct list *names, const char *label) {
    const char *scheme = strstr(label, "://");
    const char *name = scheme != NULL ? scheme + strlen("://") : label;
    size_t length = strcspn(name, "/");
    const char *colon = memchr(name, ':', length);
    if (*name == '[')
        length = strcspn(++name, "]");
    else if (colon != NULL && colon == memrchr(name, ':', length))
        length = (size_t)(colon - name);
    if (length > 0 && name[length - 1] == '.')
        length--;
    if (length > 0)
        list_add_part(names, name, length);
}

void host_names_in(const json_t *event, struct list *names) {
    /* Last, instance: it may be only the exporter that spoke of a node. */
    static const char *const labels[] = {"host", "hostname", "nodename", "node", "instance"};
    for (size_t i = 0; i < COUNT(labels); i++)
        add_bare_name(names, field_text(json_object_get(event, "labels"), labels[i]));
}

static bool is_number(const char *name) {
    struct in6_addr parsed;
    return inet_pton(AF_INET, name, &parsed) == 1 || inet_pton(AF_INET6, name, &parsed) == 1;
}

bool host_is_loopback(const char *name) {
    return text_among(name, "localhost localhost.localdomain ::1") ||
           (text_starts(name, "127.") && is_number(name));
}

static bool is_called(const struct config_section *host, const char *name) {
    AUTO_LIST names = {0};
    list_add(&names, host->name);
    config_list(host, "alias", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (strcasecmp(names.items[i], name) == 0)
            return true;
    }
    return false;
}

/* An alert about loopback is not about the far end of a tunnel. */
static bool has_address(const struct config_section *host, const char *name) {
    return strcasecmp(config_text(host, "address", ""), name) == 0 && !host_is_loopback(name);
}

/* db-1 and db-1.example.com are one host, unless it is known to lie in some other domain. */
static bool shares_first_part(const struct config_section *host, const char *name) {
    const char *address = config_text(host, "address", host->name);
    const bool has_domain =
        strchr(host->name, '.') != NULL || (strchr(address, '.') != NULL && !is_number(address));
    const size_t length = strcspn(name, ".");
    return !is_number(name) && !(has_domain && name[length] == '.') &&
           length == strcspn(host->name, ".") && strncasecmp(host->name, name, length) == 0;
}

/* The one host that a name fits. Where it fits two, a guess might mend the wrong one. */
static const struct config_section *host_called(const struct config *config, const char *name) {
    static bool (*const ways[])(const struct config_section *,
                                const char *) = {is_called, has_address, shares_first_part};
    for (size_t i = 0; i < COUNT(ways); i++) {
        const struct config_section *found = NULL;
        config_foreach (host, config, "host") {
            if (config_text(host, "match", NULL) != NULL || !ways[i](host, name))
                continue;
            if (found != NULL)
                return NULL;
            found = host;
        }
        if (found != NULL)
            return found;
    }
    return NULL;
}

const struct config_section *host_of_event(const struct config *config, const json_t *event) {
    if (field_is(event, "source", "ask") && *field_text(event, "host") != '\0')
        return config_find(config, "host", field_text(event, "host"));
    config_foreach (host, config, "host") {
        AUTO_MATCHERS matchers = {0};
        matchers_add_key(&matchers, host, "match");
        if (matchers.first != NULL && matchers_hold(&matchers, event))
            return host;
    }
    AUTO_LIST names = {0};
    host_names_in(event, &names);
    const struct config_section *host = NULL;
    for (size_t i = 0; i < names.count && host == NULL; i++)
        host = host_called(config, names.items[i]);
    return host;
}

bool host_find(const struct config *config, const char *name, const struct config_section **host,
               struct error *error) {
    *host = config_find(config, "host", name);
    if (*host != NULL)
        return true;
    struct nearest nearest = {.word = name};
    config_foreach (other, config, "host")
        nearest_offer(&nearest, other->name);
    return nearest.best != NULL ? fail(error, EX_USAGE, "there is no [host %s]; the nearest is %s",
                                       name, nearest.best)
                                : fail(error, EX_USAGE, "there is no [host %s]", name);
}
