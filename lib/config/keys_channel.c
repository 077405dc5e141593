/* The keys of channels; see hookline-channels(5). */
#include "config/keys_channel.h"

#include "base/clock.h"
#include "base/text.h"
#include "config/keys.h"

#include <stdlib.h>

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

static const char *first_name(const struct synonyms *table, const char *name) {
    for (; table->name != NULL; table++) {
        if (text_among(name, table->others))
            return table->name;
    }
    return name;
}

bool config_channel_same_key(const char *key, const char *other) {
    return text_is(first_name(key_synonyms, key), first_name(key_synonyms, other));
}

const char *config_channel_type(const struct config_section *channel) {
    return first_name(type_synonyms, config_text(channel, "type", "terminal"));
}

const char *config_channel_key(const struct config_section *channel, const char *key) {
    for (size_t i = 0; channel != NULL && i < channel->count; i++) {
        if (config_channel_same_key(channel->entries[i].key, key))
            return channel->entries[i].key;
    }
    return key;
}

const char *config_channel_text(const struct config_section *channel, const char *key) {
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
