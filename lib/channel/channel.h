/* Channels: each type renders the neutral card in its own way, and sends it. A type is one file. */
#pragma once

#include "client/client.h"
#include "config/config.h"

#include <jansson.h>

enum send_outcome {
    SEND_DONE,
    SEND_CARD_FAILED,    /* This card may go through later; others need not wait for it. */
    SEND_CHANNEL_FAILED, /* Nothing will go through for now. */
    SEND_REFUSED,        /* This card never will. */
};

/* One attempt at one card. */
struct sending {
    const struct config_section *channel;
    struct client *client;
    const json_t *card;
    struct buffer body; /* What render made and send sends. */

    enum send_outcome outcome;
    int64_t retry_after;
    struct error error; /* Why it was not sent; never a secret. */
};

struct channel_type {
    const char *name;
    void (*render)(const json_t *card, struct buffer *body);
    void (*send)(struct sending *sending);
};

extern const struct channel_type terminal_channel;
extern const struct channel_type webhook_channel;

/* The type of a [channel] section. With no section (NULL), it is the terminal. */
const struct channel_type *channel_type_of(const struct config_section *channel);
