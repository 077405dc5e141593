#include "config/keys.h"

#include "base/text.h"

static const struct key_spec top_keys[] = {
    {.name = "state", .type = VALUE_PATH},
    {0},
};

static const struct key_spec probe_keys[] = {
    {.name = "model", .type = VALUE_TEXT},
    {.name = "levels", .type = VALUE_LIST, .choices = "critical high medium low info none"},
    {.name = "read", .type = VALUE_PATHS, .repeats = true},
    {.name = "command-timeout", .type = VALUE_DURATION},
    {0},
};

static const struct key_spec channel_keys[] = {
    {.name = "type", .type = VALUE_CHOICE, .choices = "terminal webhook", .required = true},
    {.name = "url", .type = VALUE_SECRET},
    {.name = "group", .type = VALUE_CHOICE, .choices = "none"},
    {.name = "timeout", .type = VALUE_DURATION},
    {0},
};

static const struct key_spec route_keys[] = {
    {.name = "match", .type = VALUE_MATCHERS, .repeats = true},
    {.name = "to", .type = VALUE_LIST, .required = true},
    {.name = "stop", .type = VALUE_FLAG},
    {0},
};

static const struct key_spec fix_keys[] = {
    {.name = "allow", .type = VALUE_COMMAND, .repeats = true, .required = true},
    {.name = "timeout", .type = VALUE_DURATION},
    {0},
};

static const struct key_spec approve_keys[] = {
    {.name = "signers", .type = VALUE_PATH},
    {.name = "wait", .type = VALUE_DURATION},
    {0},
};

const struct section_spec config_sections[] = {
    {.type = "", .keys = top_keys},
    {.type = "source", .named = true, .keys = source_keys},
    {.type = "recv", .keys = recv_keys},
    {.type = "dialect", .named = true, .keys = dialect_keys, .dispensable = true},
    {.type = "model", .named = true, .keys = model_keys},
    {.type = "budget", .keys = budget_keys},
    {.type = "judge", .keys = judge_keys, .dispensable = true},
    {.type = "silence", .named = true, .keys = silence_keys, .dispensable = true},
    {.type = "inhibit", .named = true, .keys = inhibit_keys, .dispensable = true},
    {.type = "heartbeat", .named = true, .keys = heartbeat_keys, .dispensable = true},
    {.type = "probe", .keys = probe_keys, .dispensable = true},
    {.type = "fix", .named = true, .keys = fix_keys, .dispensable = true},
    {.type = "approve", .keys = approve_keys, .dispensable = true},
    {.type = "channel", .named = true, .keys = channel_keys},
    {.type = "route", .named = true, .keys = route_keys, .dispensable = true},
    {0},
};

static bool check_channel(const struct config_section *channel, struct error *error) {
    const char *type = config_text(channel, "type", "");
    if (text_is(channel->name, "none"))
        error_set(error, EX_CONFIG, "a channel cannot be called \"none\": routes use that word");
    else if (text_is(type, "webhook") && config_text(channel, "url", NULL) == NULL)
        error_set(error, EX_CONFIG, "a %s channel needs \"url\" or \"url-file\"", type);
    else
        return true;
    return config_blame(channel, "", error);
}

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

bool config_check_references(const struct config *config, struct error *error) {
    config_foreach (channel, config, "channel") {
        if (!check_channel(channel, error))
            return false;
    }
    config_foreach (route, config, "route") {
        if (!check_route(route, error))
            return false;
    }
    return config_check_sources(config, error) && config_check_dialects(config, error) &&
           config_check_judge(config, error);
}
