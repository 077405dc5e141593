/*
 * A card is drawn twice: once to be sent, and once, with its buttons' tokens masked, to be kept.
 * A mask is as long as its token, so both are cut alike, and no encoding can carry a token past it.
 */
#include "channel/type.h"

static const struct channel_type *const types[] = {
    &dingtalk_channel,   &discord_channel,  &exec_channel,      &feishu_channel, &mail_channel,
    &mattermost_channel, &ntfy_channel,     &pagerduty_channel, &slack_channel,  &teams_channel,
    &telegram_channel,   &terminal_channel, &webhook_channel,   &wecom_channel,
};

static const struct channel_type *type_of(const struct config_section *channel) {
    const char *name = config_channel_type(channel);
    for (size_t i = 0; i < COUNT(types); i++) {
        if (text_is(types[i]->name, name))
            return types[i];
    }
    return &terminal_channel;
}

struct channel_traits channel_traits(const struct config_section *channel) {
    struct channel_traits traits = type_of(channel)->traits;
    traits.machine = traits.machine || text_is(config_channel_text(channel, "group"), "none");
    if (traits.buttons == BUTTONS_CALLBACK &&
        config_channel_text(channel, "callback-secret") == NULL)
        traits.buttons = BUTTONS_LINK;
    config_channel_rate(channel, &traits.burst, &traits.window);
    return traits;
}

bool channel_takes(const struct config_section *channel, const json_t *card) {
    const struct channel_type *type = type_of(channel);
    return type->takes != NULL ? type->takes(card) : !field_is(card, "kind", "ack");
}

static void draw(const struct sending *sending, const json_t *card, int64_t time, bool plain,
                 struct buffer *body) {
    const struct channel_type *type = type_of(sending->channel);
    const struct sheet_request request = {
        .card = card,
        .channel = sending->channel,
        .thread = sending->thread != NULL && *sending->thread != '\0' ? sending->thread : NULL,
        .time = time,
        .plain = plain,
        .roomy = type->roomy,
        .buttons = {.style = channel_traits(sending->channel).buttons,
                    .most = type->most_buttons,
                    .needs_callback = type->needs_callback}};
    sheet_fit(&request, type->draw, body);
}

static void render(struct sending *sending, int64_t time, bool plain) {
    json_auto_t *masked = buttons_masked(sending->card);
    draw(sending, masked, time, plain, &sending->body);
}

void channel_render(struct sending *sending) {
    render(sending, clock_now(), false);
}

/* Returns whether the card was refused for its form. */
static bool send_once(struct sending *sending, bool plain) {
    struct parcel parcel = {.sending = sending, .time = clock_now()};
    sending->outcome = SEND_DONE;
    sending->retry_after = 0;
    sending->error = (struct error){0};
    buffer_clear(&sending->message);
    render(sending, parcel.time, plain);
    if (buttons_tokens(sending->card, &parcel.secrets))
        draw(sending, sending->card, parcel.time, plain, &parcel.body);
    else
        buffer_add(&parcel.body, sending->body.data, sending->body.length);
    if (channel_takes(sending->channel, sending->card))
        type_of(sending->channel)->send(&parcel);
    else
        parcel_fail(&parcel,
                    &(struct meaning){.outcome = SEND_REFUSED,
                                      .cause = "this channel has no use for such a card"},
                    field_text(sending->card, "kind"));
    buffer_release(&parcel.body);
    list_release(&parcel.secrets);
    return parcel.form_refused;
}

void channel_send(struct sending *sending) {
    if (send_once(sending, false))
        send_once(sending, true);
}

void sending_release(struct sending *sending) {
    buffer_release(&sending->body);
    buffer_release(&sending->message);
}
