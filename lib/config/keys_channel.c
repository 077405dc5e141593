/* The keys of channels; see hookline-channels(5). */
#include "config/keys_channel.h"

#include "base/clock.h"
#include "base/text.h"
#include "config/keys.h"

#include <stdlib.h>

#define COMMON_KEYS "type group timeout fallback rate"

const struct key_spec channel_keys[] = {
    {.name = "type",
     .type = VALUE_CHOICE,
     .choices = "slack telegram discord teams msteams mattermost feishu lark dingtalk wecom ntfy "
                "pagerduty mail email smtp webhook terminal exec",
     .required = true},
    {.name = "group", .type = VALUE_CHOICE, .choices = "none related"},
    {.name = "timeout", .type = VALUE_DURATION},
    {.name = "fallback", .type = VALUE_TEXT},
    {.name = "rate", .type = VALUE_TEXT},
    {.name = "callback-secret", .type = VALUE_SECRET, .repeats = true},
    {.name = "url", .type = VALUE_SECRET},
    {.name = "webhook-url", .type = VALUE_SECRET},
    {.name = "api-url", .type = VALUE_SECRET},
    {.name = "server", .type = VALUE_SECRET},
    {.name = "token", .type = VALUE_SECRET},
    {.name = "bot-token", .type = VALUE_SECRET},
    {.name = "access-token", .type = VALUE_SECRET},
    {.name = "secret", .type = VALUE_SECRET, .repeats = true},
    {.name = "routing-key", .type = VALUE_SECRET},
    {.name = "integration-key", .type = VALUE_SECRET},
    {.name = "key", .type = VALUE_SECRET},
    {.name = "channel", .type = VALUE_TEXT},
    {.name = "channel-id", .type = VALUE_TEXT},
    {.name = "chat", .type = VALUE_TEXT},
    {.name = "chat-id", .type = VALUE_TEXT},
    {.name = "topic", .type = VALUE_TEXT},
    {.name = "thread", .type = VALUE_NUMBER},
    {.name = "thread-id", .type = VALUE_NUMBER},
    {.name = "user", .type = VALUE_TEXT},
    {.name = "username", .type = VALUE_TEXT},
    {.name = "password", .type = VALUE_SECRET},
    {.name = "to", .type = VALUE_LIST, .repeats = true},
    {.name = "from", .type = VALUE_TEXT},
    {.name = "tls", .type = VALUE_FLAG},
    {.name = "starttls", .type = VALUE_FLAG},
    {.name = "command", .type = VALUE_COMMAND},
    {.name = "sendmail", .type = VALUE_COMMAND},
    {0},
};

struct synonyms {
    const char *name;
    const char *others;
};

static const struct synonyms type_synonyms[] = {
    {"teams", "msteams"}, {"feishu", "lark"}, {"mail", "email smtp"}, {0}};

static const struct synonyms key_synonyms[] = {
    {"url", "webhook-url api-url server"},
    {"token", "bot-token access-token"},
    {"routing-key", "integration-key key"},
    {"channel", "channel-id chat chat-id"},
    {"thread", "thread-id"},
    {"user", "username"},
    {"tls", "starttls"},
    {"command", "sendmail"},
    {0},
};

/* The keys that each type cannot do without, and the others that it takes. */
static const struct type_keys {
    const char *type;
    const char *needs;
    const char *takes;
} type_keys[] = {
    {"slack", "", "url token channel callback-secret"},
    {"telegram", "token chat", "url thread callback-secret"},
    {"discord", "url", "thread"},
    {"teams", "url", ""},
    {"mattermost", "url", "channel callback-secret"},
    {"feishu", "url", "secret"},
    {"dingtalk", "url", "secret"},
    {"wecom", "url", ""},
    {"ntfy", "", "url topic token user password"},
    {"pagerduty", "routing-key", "url"},
    {"mail", "to", "from url user password tls command"},
    {"webhook", "url", "secret token"},
    {"exec", "command", ""},
    {"terminal", "", "url"}, /* So that changing a webhook's type alone shows its cards. */
};

/* Where a type has the first key, it must have the second; "" is any channel of the type. */
static const struct {
    const char *type;
    const char *with;
    const char *needs;
} companions[] = {
    {"slack", "token", "channel"}, {"slack", "channel", "token"}, {"ntfy", "user", "password"},
    {"ntfy", "password", "user"},  {"mail", "user", "password"},  {"mail", "password", "user"},
    {"mail", "user", "url"},       {"mail", "tls", "url"},
};

static const char *first_name(const struct synonyms *table, const char *name) {
    for (; table->name != NULL; table++) {
        if (text_among(name, table->others))
            return table->name;
    }
    return name;
}

static bool same_key(const char *key, const char *other) {
    return text_is(first_name(key_synonyms, key), first_name(key_synonyms, other));
}

const char *config_channel_type(const struct config_section *channel) {
    return first_name(type_synonyms, config_text(channel, "type", "terminal"));
}

const char *config_channel_key(const struct config_section *channel, const char *key) {
    for (size_t i = 0; channel != NULL && i < channel->count; i++) {
        if (same_key(channel->entries[i].key, key))
            return channel->entries[i].key;
    }
    return key;
}

static const char *written(const struct config_section *channel, const char *key) {
    return config_text(channel, config_channel_key(channel, key), NULL);
}

bool config_channel_rate(const struct config_section *channel, int64_t *count, int64_t *window) {
    char *rest;
    const long long number = strtoll(config_text(channel, "rate", ""), &rest, 10);
    rest += strspn(rest, " ");
    if (number < 1 || number > INT32_MAX || *rest != '/')
        return false;
    rest += 1 + strspn(rest + 1, " ");
    AUTO_FREE char *period = xformat("%s%s", *rest >= 'a' ? "1" : "", rest); /* As in 20/m. */
    int64_t duration;
    if (!duration_parse(period, &duration) || duration <= 0)
        return false;
    *count = number;
    *window = duration;
    return true;
}

#define refuse(channel, key, error, ...)                                                           \
    (error_set(error, EX_CONFIG, __VA_ARGS__),                                                     \
     config_blame(channel, config_channel_key(channel, key), error))

static bool check_placed(const struct config_section *channel, const struct type_keys *row,
                         const char *key, struct error *error) {
    AUTO_LIST known = {0};
    list_split(&known, row->needs, " ");
    list_split(&known, row->takes, " ");
    bool taken = text_among(key, COMMON_KEYS);
    for (size_t i = 0; i < known.count; i++)
        taken = taken || same_key(known.items[i], key);
    AUTO_FREE char *own = list_join(&known, ", ");
    if (!taken)
        error_set(error, EX_CONFIG, "a channel of type %s has no use for \"%s\"; it takes: %s",
                  row->type, key, own);
    else if (!text_is(config_channel_key(channel, key), key))
        error_set(error, EX_CONFIG, "\"%s\" means the same as \"%s\" above; keep one", key,
                  config_channel_key(channel, key));
    else
        return true;
    return config_blame(channel, key, error);
}

static bool check_keys(const struct config_section *channel, const struct type_keys *row,
                       struct error *error) {
    for (size_t i = 0; i < channel->count; i++) {
        if (!check_placed(channel, row, channel->entries[i].key, error))
            return false;
    }
    AUTO_LIST needs = {0};
    list_split(&needs, row->needs, " ");
    for (size_t i = 0; i < needs.count; i++) {
        const char *key = needs.items[i];
        if (written(channel, key) != NULL)
            continue;
        if (text_among(key, "url token routing-key"))
            return refuse(channel, "", error, "a %s channel needs \"%s\" or \"%s-file\"", row->type,
                          key, key);
        return refuse(channel, "", error, "a channel of type %s needs \"%s\"", row->type, key);
    }
    for (size_t i = 0; i < COUNT(companions); i++) {
        if (text_is(companions[i].type, row->type) &&
            written(channel, companions[i].with) != NULL &&
            written(channel, companions[i].needs) == NULL)
            return refuse(channel, companions[i].with, error, "\"%s\" needs \"%s\" beside it",
                          config_channel_key(channel, companions[i].with), companions[i].needs);
    }
    return true;
}

static bool check_common(const struct config_section *channel, struct error *error) {
    const char *fallback = written(channel, "fallback"), *rate = written(channel, "rate");
    int64_t count, window;
    if (text_is(channel->name, "none"))
        return refuse(channel, "", error,
                      "a channel cannot be called \"none\": routes use that word");
    if (text_is(fallback, channel->name))
        return refuse(channel, "fallback", error, "fallback: a channel cannot stand in for itself");
    if (fallback != NULL && config_find(channel->config, "channel", fallback) == NULL)
        return refuse(channel, "fallback", error, "fallback: there is no [channel %s]", fallback);
    if (rate != NULL && !config_channel_rate(channel, &count, &window))
        return refuse(channel, "rate", error, "rate: \"%s\" is not COUNT/DURATION, as in 20/1m",
                      rate);
    if (config_duration(channel, "timeout", 1) == 0)
        return refuse(channel, "timeout", error, "timeout: no card can be sent in no time");
    return true;
}

bool config_check_channels(const struct config *config, struct error *error) {
    config_foreach (channel, config, "channel") {
        if (!check_common(channel, error))
            return false;
        for (size_t i = 0; i < COUNT(type_keys); i++) {
            if (text_is(type_keys[i].type, config_channel_type(channel)) &&
                !check_keys(channel, &type_keys[i], error))
                return false;
        }
    }
    return true;
}
