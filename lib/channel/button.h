/* A card's buttons and its one link, as far as a channel can use them. */
#pragma once

#include "channel/channel.h"

enum { MOST_BUTTONS = 10 };

struct button {
    const char *action;
    char *label;
    char *url;            /* NULL for one that calls back. */
    const char *post_url; /* Where a bare POST presses it; NULL if nowhere. */
    const char *token;
    const char *callback;
};

struct buttons {
    struct button items[MOST_BUTTONS];
    size_t count;
};

struct button_rules {
    enum button_style style;
    size_t most; /* 0 is MOST_BUTTONS. */
    bool needs_callback;
};

/* Fills an empty set with the first of the card's buttons that will work. It borrows from card. */
void buttons_choose(struct buttons *buttons, const json_t *card, const struct button_rules *rules);
void buttons_release(struct buttons *buttons);

/* Whether each calls back, or has an address that the fussier platforms allow on a button. */
bool buttons_are_public(const struct buttons *buttons);

bool buttons_offer_approval(const json_t *card);

/* Adds the card's tokens to a list. Returns whether it has any buttons. */
bool buttons_tokens(const json_t *card, struct list *tokens);

/* Each returns a new reference to the card: with asterisks for its tokens; with no approve. */
json_t *buttons_masked(const json_t *card);
json_t *buttons_without_approve(const json_t *card);

/*
 * An http or https address, with whatever a markup could misread percent-encoded; the caller frees
 * it. NULL if it is anything else, or hides its host behind a user's name.
 */
char *link_checked(const char *url);
