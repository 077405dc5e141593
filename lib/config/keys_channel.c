/* The keys of channels; see hookline-channels(5). */
#include "config/keys.h"

#include "base/text.h"

const struct key_spec channel_keys[] = {
    {.name = "type", .type = VALUE_CHOICE, .choices = "terminal webhook", .required = true},
    {.name = "url", .type = VALUE_SECRET},
    {.name = "group", .type = VALUE_CHOICE, .choices = "none related"},
    {.name = "timeout", .type = VALUE_DURATION},
    {.name = "fallback", .type = VALUE_TEXT},
    {.name = "rate", .type = VALUE_TEXT},
    {.name = "callback-secret", .type = VALUE_SECRET, .repeats = true},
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

bool config_check_channels(const struct config *config, struct error *error) {
    config_foreach (channel, config, "channel") {
        if (!check_channel(channel, error))
            return false;
    }
    return true;
}
