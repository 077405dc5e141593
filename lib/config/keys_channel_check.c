/* Which keys a channel of each type must have, may have, and may not have together. */
#include "base/text.h"
#include "config/keys.h"
#include "config/keys_channel.h"

#define COMMON_KEYS "type group timeout fallback rate"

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

enum relation { NEEDS, OR, EXCLUDES };

static const struct pairing {
    const char *type;
    const char *key;
    enum relation relation;
    const char *other;
} pairings[] = {
    {"slack", "url", OR, "token"},        {"slack", "token", NEEDS, "channel"},
    {"slack", "channel", NEEDS, "token"}, {"ntfy", "topic", OR, "url"},
    {"ntfy", "user", NEEDS, "password"},  {"ntfy", "password", NEEDS, "user"},
    {"ntfy", "token", EXCLUDES, "user"},  {"mail", "user", NEEDS, "password"},
    {"mail", "password", NEEDS, "user"},  {"mail", "user", NEEDS, "url"},
    {"mail", "tls", NEEDS, "url"},        {"mail", "command", EXCLUDES, "url"},
};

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
        taken = taken || config_channel_same_key(known.items[i], key);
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

static bool check_pairing(const struct config_section *channel, const struct pairing *pairing,
                          struct error *error) {
    const char *key = config_channel_key(channel, pairing->key);
    const char *other = config_channel_key(channel, pairing->other);
    const bool has_key = config_channel_text(channel, key) != NULL,
               has_other = config_channel_text(channel, other) != NULL;
    if (pairing->relation == OR && !has_key && !has_other)
        return refuse(channel, "", error, "a channel of type %s needs \"%s\" or \"%s\"",
                      pairing->type, key, other);
    if (pairing->relation == NEEDS && has_key && !has_other)
        return refuse(channel, key, error, "\"%s\" needs \"%s\" beside it", key, other);
    if (pairing->relation == EXCLUDES && has_key && has_other)
        return refuse(channel, key, error, "give \"%s\" or \"%s\", but not both", key, other);
    return true;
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
        if (config_channel_text(channel, key) != NULL)
            continue;
        if (text_among(key, "url token routing-key"))
            return refuse(channel, "", error, "a %s channel needs \"%s\" or \"%s-file\"", row->type,
                          key, key);
        return refuse(channel, "", error, "a channel of type %s needs \"%s\"", row->type, key);
    }
    for (size_t i = 0; i < COUNT(pairings); i++) {
        if (text_is(pairings[i].type, row->type) && !check_pairing(channel, &pairings[i], error))
            return false;
    }
    return true;
}

static bool check_common(const struct config_section *channel, struct error *error) {
    const char *fallback = config_channel_text(channel, "fallback"),
               *rate = config_channel_text(channel, "rate");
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
    if (text_is(config_channel_type(channel), "pagerduty") &&
        text_is(config_channel_text(channel, "group"), "related"))
        return refuse(channel, "group", error, "group: PagerDuty must be sent every alert");
    const struct config_entry *secret = config_next_value(channel, "secret", NULL);
    if (secret != NULL && config_next_value(channel, "secret", secret) != NULL &&
        !text_is(config_channel_type(channel), "webhook"))
        return refuse(channel, "secret", error, "secret: only a webhook can have more than one");
    return true;
}

static bool is_address(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (text[i] <= ' ' || text[i] > '~' || strchr("<>(),;:\"\\", text[i]) != NULL)
            return false;
    }
    return length > 0 && length < 255 && *text != '-';
}

static bool check_addresses(const struct config_section *channel, struct error *error) {
    AUTO_LIST recipients = {0};
    config_list(channel, "to", &recipients);
    for (size_t i = 0; i < recipients.count; i++) {
        if (!is_address(recipients.items[i], strlen(recipients.items[i])))
            return refuse(channel, "to", error,
                          "to: \"%s\" is not a bare address like ops@example.com",
                          recipients.items[i]);
    }
    const char *from = config_channel_text(channel, "from");
    const char *open = from != NULL && text_ends(from, ">") ? strrchr(from, '<') : NULL;
    if (from != NULL &&
        !(open != NULL ? is_address(open + 1, strlen(open) - 2) : is_address(from, strlen(from))))
        return refuse(channel, "from", error, "from: \"%s\" is neither ADDRESS nor NAME <ADDRESS>",
                      from);
    return true;
}

bool config_check_channels(const struct config *config, struct error *error) {
    config_foreach (channel, config, "channel") {
        if (!check_common(channel, error) || !check_addresses(channel, error))
            return false;
        for (size_t i = 0; i < COUNT(type_keys); i++) {
            if (text_is(type_keys[i].type, config_channel_type(channel)) &&
                !check_keys(channel, &type_keys[i], error))
                return false;
        }
    }
    return true;
}
