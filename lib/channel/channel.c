#include "channel/channel.h"

#include "base/text.h"

static const struct channel_type *const types[] = {&terminal_channel, &webhook_channel};

const struct channel_type *channel_type_of(const struct config_section *channel) {
    for (size_t i = 0; i < COUNT(types); i++) {
        if (text_is(types[i]->name, config_text(channel, "type", NULL)))
            return types[i];
    }
    return &terminal_channel;
}
