/* The keys of routes and of the notifier; see hook-notify(1). */
#include "config/keys.h"

#include "base/text.h"

#include <strings.h>

const struct key_spec notify_keys[] = {
    {.name = "public-url", .type = VALUE_TEXT},
    {.name = "button-life", .type = VALUE_DURATION},
    {.name = "button-silence", .type = VALUE_DURATION},
    {.name = "operator", .type = VALUE_TEXT},
    {.name = "remind", .type = VALUE_DURATION},
    {.name = "escalate-to", .type = VALUE_TEXT},
    {.name = "escalate-after", .type = VALUE_DURATION},
    {.name = "dead-man", .type = VALUE_SECRET},
    {0},
};

const struct key_spec route_keys[] = {
    {.name = "match", .type = VALUE_MATCHERS, .repeats = true},
    {.name = "to", .type = VALUE_LIST, .required = true},
    {.name = "stop", .type = VALUE_FLAG},
    {.name = "group-by", .type = VALUE_LIST},
    {.name = "remind", .type = VALUE_DURATION},
    {.name = "escalate-to", .type = VALUE_TEXT},
    {.name = "escalate-after", .type = VALUE_DURATION},
    {0},
};

const struct key_spec board_keys[] = {
    {.name = "url", .type = VALUE_TEXT},
    {.name = "session-life", .type = VALUE_DURATION},
    {0},
};

static bool check_channel_name(const struct config_section *section, const char *key,
                               const char *name, struct error *error) {
    if (name == NULL || (text_is(name, "none") && !text_is(key, "operator")) ||
        config_find(section->config, "channel", name) != NULL)
        return true;
    error_set(error, EX_CONFIG, "%s: there is no [channel %s]", key, name);
    return config_blame(section, key, error);
}

static bool check_channel_key(const struct config_section *section, const char *key,
                              struct error *error) {
    return check_channel_name(section, key, config_text(section, key, NULL), error);
}

static bool check_route(const struct config_section *route, struct error *error) {
    AUTO_LIST channels = {0};
    config_list(route, "to", &channels);
    for (size_t i = 0; i < channels.count; i++) {
        if (!check_channel_name(route, "to", channels.items[i], error))
            return false;
    }
    return check_channel_key(route, "escalate-to", error);
}

/* Paths are added to it, and it is shown to all who get a card. */
static bool is_public_url(const char *url) {
    const size_t scheme = strncasecmp(url, "https://", 8) == 0  ? 8
                          : strncasecmp(url, "http://", 7) == 0 ? 7
                                                                : 0;
    const char *host = url + scheme;
    for (const char *at = host; *at != '\0'; at++) {
        if ((unsigned char)*at <= ' ' || strchr("?#\"<>\\`|\x7f", *at) != NULL)
            return false;
    }
    return scheme > 0 && strcspn(host, "/:") > 0 && memchr(host, '@', strcspn(host, "/")) == NULL;
}

static bool check_url_key(const struct config_section *section, const char *key,
                          struct error *error) {
    const char *url = config_text(section, key, NULL);
    if (url == NULL || is_public_url(url))
        return true;
    error_set(error, EX_CONFIG,
              "%s: it must be an http or https URL with no user, query or fragment, "
              "such as https://hooks.example.com",
              key);
    return config_blame(section, key, error);
}

static bool check_notify(const struct config_section *notify, struct error *error) {
    return check_url_key(notify, "public-url", error) &&
           check_channel_key(notify, "operator", error) &&
           check_channel_key(notify, "escalate-to", error);
}

static bool check_board(const struct config_section *board, struct error *error) {
    if (config_duration(board, "session-life", 1) > 0)
        return check_url_key(board, "url", error);
    error_set(error, EX_CONFIG, "session-life: nobody could stay signed in");
    return config_blame(board, "session-life", error);
}

bool config_check_notify(const struct config *config, struct error *error) {
    config_foreach (route, config, "route") {
        if (!check_route(route, error))
            return false;
    }
    return check_notify(config_find(config, "notify", ""), error) &&
           check_board(config_find(config, "board", ""), error);
}
