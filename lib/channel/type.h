/* What a type of channel supplies, and what it may call on. For lib/channel alone. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "channel/sheet.h"
#include "config/keys_channel.h"
#include "json/field.h"

/* Drawn where a credential belongs in a body; the real one goes in just before it leaves. */
#define MASK "********"

/* Ends each card for the bots that can be set to take only messages with some keyword. */
#define KEYWORD "hookline"

/* One drawing of a card, on its way. A sending takes a second if this is refused for its form. */
struct parcel {
    struct sending *sending;
    int64_t time;
    struct buffer body;  /* With the buttons' real tokens. */
    struct list secrets; /* All that were read, to be kept out of the error. */
    bool form_refused;
};

struct channel_type {
    const char *name;
    struct channel_traits traits;
    size_t most_buttons; /* 0 is as many as a sheet holds. */
    bool needs_callback; /* A button calls back only if it says where to. */
    bool roomy;          /* Nobody reads it in a chat's bubble, so nothing is cut to be brief. */
    bool (*takes)(const json_t *card); /* NULL takes all but an ack. */
    sheet_drawer *draw;
    void (*send)(struct parcel *parcel);
};

extern const struct channel_type dingtalk_channel, discord_channel, exec_channel, feishu_channel,
    mail_channel, mattermost_channel, ntfy_channel, pagerduty_channel, slack_channel, teams_channel,
    telegram_channel, terminal_channel, webhook_channel, wecom_channel;

/* What a platform's error means. Tables of these end in an empty row. */
struct meaning {
    const char *codes; /* With spaces between. */
    enum send_outcome outcome;
    const char *cause;
    int64_t wait;
    bool of_form; /* A shorter or plainer card might pass. */
};

#define MEANS_BAD_FORM .outcome = SEND_REFUSED, .cause = "the card was refused", .of_form = true
#define MEANS_TOO_FAST .outcome = SEND_CHANNEL_FAILED, .cause = "too many messages"
#define MEANS_TROUBLE .outcome = SEND_CHANNEL_FAILED, .cause = "the service is in trouble"

const struct meaning *meaning_find(const struct meaning *table, const char *code);

/* Ends a parcel as "cause (said)". What the other side said is cleaned of secrets and URLs. */
void parcel_fail(struct parcel *parcel, const struct meaning *meaning, const char *said);

/* Ends it for a fault in the key's value, so that the card waits until that is mended. */
void parcel_misconfigured(struct parcel *parcel, const char *key, const char *fault);

int64_t parcel_timeout(const struct parcel *parcel);

/* Notes a wait that the platform stated, if it is the longest so far. */
void parcel_wait(struct parcel *parcel, double seconds);

/* A key's secret, or absent; it lives as long as the parcel. NULL means the parcel has failed.
 */
const char *parcel_secret(struct parcel *parcel, const char *key, const char *absent);

/* Runs the channel's command with the body on its stdin, and adds what it prints to output. */
void parcel_run(struct parcel *parcel, struct list *command, struct buffer *output);
