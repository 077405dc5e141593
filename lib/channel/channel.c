#include "channel/channel.h"

#include "base/clock.h"
#include "base/text.h"
#include "config/keys_channel.h"
#include "json/field.h"

static const struct channel_type *const types[] = {&terminal_channel, &webhook_channel};

static const struct channel_type *type_of(const struct config_section *channel) {
    for (size_t i = 0; i < COUNT(types); i++) {
        if (text_is(types[i]->name, config_text(channel, "type", NULL)))
            return types[i];
    }
    return &terminal_channel;
}

struct channel_traits channel_traits(const struct config_section *channel) {
    static const struct {
        const char *type;
        struct channel_traits traits;
    } table[] = {
        {"slack", {false, BUTTONS_CALLBACK, 5, 5 * SECOND}},
        {"telegram", {false, BUTTONS_CALLBACK, 20, MINUTE}},
        {"mattermost", {false, BUTTONS_CALLBACK, 10, SECOND}},
        {"discord", {false, BUTTONS_LINK, 5, 10 * SECOND}},
        {"teams", {false, BUTTONS_LINK, 4, SECOND}},
        {"feishu", {false, BUTTONS_LINK, 5, 3 * SECOND}},
        {"dingtalk", {false, BUTTONS_LINK, 18, MINUTE}},
        {"wecom", {false, BUTTONS_LINK, 20, MINUTE}},
        {"ntfy", {false, BUTTONS_LINK, 60, 5 * MINUTE}},
        {"pagerduty", {true, BUTTONS_LINK, 0, 0}},
        {"terminal", {false, BUTTONS_NONE, 0, 0}},
    };
    struct channel_traits traits = {.buttons = BUTTONS_LINK};
    for (size_t i = 0; i < COUNT(table); i++) {
        if (text_is(table[i].type, config_channel_type(channel)))
            traits = table[i].traits;
    }
    traits.machine = traits.machine || text_is(config_text(channel, "group", NULL), "none");
    if (traits.buttons == BUTTONS_CALLBACK && config_text(channel, "callback-secret", NULL) == NULL)
        traits.buttons = BUTTONS_LINK;
    config_channel_rate(channel, &traits.burst, &traits.window);
    return traits;
}

bool channel_takes(const struct config_section *channel, const json_t *card) {
    if (text_is(config_channel_type(channel), "pagerduty"))
        return text_among(field_text(card, "kind"), "verdict escalation recovery ack notice test");
    return !field_is(card, "kind", "ack");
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
