/* The card itself, as JSON, in a POST. */
#include "channel/channel.h"

#include "base/clock.h"
#include "json/field.h"

#define DEFAULT_TIMEOUT (10 * SECOND)

static void render(const json_t *card, struct buffer *body) {
    tree_write(body, card);
}

static enum send_outcome outcome_of(long status) {
    if (status >= 200 && status < 300)
        return SEND_DONE;
    if (status == 0 || status == 408 || status == 429 || (status >= 502 && status <= 504))
        return SEND_CHANNEL_FAILED;
    return status >= 500 ? SEND_CARD_FAILED : SEND_REFUSED;
}

static void send(struct sending *sending) {
    AUTO_LIST urls = {0};
    if (!config_secrets(sending->channel, "url", &urls, &sending->error)) {
        sending->outcome = SEND_CHANNEL_FAILED;
        return;
    }
    AUTO_LIST headers = {0};
    list_add(&headers, "Content-Type: application/json");
    /* The same on every attempt, so that a receiver can drop the repeat that a crash may cause. */
    list_adopt(&headers, xformat("webhook-id: %s", field_text(sending->card, "id")));
    const struct request request = {
        .url = urls.items[0],
        .headers = &headers,
        .body = sending->body.data,
        .length = sending->body.length,
        .timeout = config_duration(sending->channel, "timeout", DEFAULT_TIMEOUT)};
    AUTO_REPLY reply = {0};
    client_post(sending->client, &request, &reply);
    sending->outcome = outcome_of(reply.status);
    sending->retry_after = reply.retry_after;
    if (reply.status == 0)
        error_set(&sending->error, EX_TEMPFAIL, "%s", reply.failure);
    else
        error_set(&sending->error, EX_UNAVAILABLE, "HTTP %ld", reply.status);
}

const struct channel_type webhook_channel = {.name = "webhook", .render = render, .send = send};
