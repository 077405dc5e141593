#include "channel/channel.h"

#include "base/text.h"

static const struct channel_type *const types[] = {&terminal_channel, &webhook_channel};

static const struct channel_type *type_of(const struct config_section *channel) {
    for (size_t i = 0; i < COUNT(types); i++) {
        if (text_is(types[i]->name, config_text(channel, "type", NULL)))
            return types[i];
    }
    return &terminal_channel;
}

struct channel_traits channel_traits(const struct config_section *channel) {
    return (struct channel_traits){.buttons = type_of(channel) == &webhook_channel ? BUTTONS_LINK
                                                                                   : BUTTONS_NONE};
}

void channel_render(struct sending *sending) {
    type_of(sending->channel)->render(sending->card, &sending->body);
}

void channel_send(struct sending *sending) {
    channel_render(sending);
    type_of(sending->channel)->send(sending);
}

void sending_release(struct sending *sending) {
    buffer_release(&sending->body);
    buffer_release(&sending->message);
}
