/* The buttons on a card. See hookline-buttons(7). */
#pragma once

#include "channel/channel.h"
#include "ledger/ledger.h"

/*
 * Sets the card's buttons[], most important first, if there is a "[notify] public-url" or a
 * "[board] url", the style is not BUTTONS_NONE, and the card is of a kind that has any. Each has:
 *
 *   action    ack, silence, useful, noise, follow-up, approve or reject
 *   label     plain text of at most 40 bytes; an approve button's quotes its command
 *   token     at most 64 letters and digits; absent without a public-url
 *   url       the page that asks for confirmation; it holds the token, and is absent where
 *             the platform must keep that from its users. With a board, and no callback, it is
 *             the board's page
 *   door      the page that asks for confirmation, when url is the board's
 *   callback  for BUTTONS_CALLBACK alone: where the platform should post
 *   command   the same act from a shell
 *
 * token, url and door are credentials, and belong in no record. The same card and channel get
 * the same ones until they expire. If masked, each token is asterisks, and no key is read.
 *
 * It writes in the open batch, which must be committed before the card is sent; on its first use in
 * a ledger it commits what that batch already held. It fails only if the ledger does: for any other
 * fault it complains, and the card goes without buttons.
 */
bool buttons_offer(struct ledger *ledger, const struct config *config, const char *channel,
                   enum button_style style, bool masked, json_t *card, struct error *error);
