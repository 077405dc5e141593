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
    const char *thread; /* The message of an earlier sending, for this one to join; or NULL. */

    struct buffer body;    /* What was sent, with no secret in it. */
    struct buffer message; /* The platform's name for what it posted, if it gives one. */
    enum send_outcome outcome;
    int64_t retry_after; /* The wait that the platform asks for, even after a success; or 0. */
    struct error error;  /* Why it was not sent; never a secret. */
};

enum button_style {
    BUTTONS_NONE,
    BUTTONS_LINK,     /* A button can only open an address. */
    BUTTONS_CALLBACK, /* The platform tells us who pressed. */
};

struct channel_traits {
    bool machine; /* It gets every alert and its recovery: by its nature, or "group = none". */
    enum button_style buttons;
    int64_t burst; /* Its "rate", or the platform's pace: so many in each window. 0 is no limit. */
    int64_t window;
};

/* In these, no section (NULL) is the terminal. */
struct channel_traits channel_traits(const struct config_section *channel);

/*
 * Whether a card of this kind means anything there; one that does not must not be sent. An "ack"
 * goes only where incidents are kept, and nothing goes there that could reopen or close one
 * wrongly.
 */
bool channel_takes(const struct config_section *channel, const json_t *card);

/* Fills in the body alone. It reads no secret and sends nothing. */
void channel_render(struct sending *sending);

/* If the platform refuses the card's markup or size, it goes once more, short and plain. */
void channel_send(struct sending *sending);
void sending_release(struct sending *sending);
