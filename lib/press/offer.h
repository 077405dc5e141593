/*
 * An offer is what one card, in one channel, lets its readers ask for. A token names an offer and
 * one action, and seals both with the node's key; so the ledger alone yields no token, and a change
 * to the stored terms voids every token of them.
 */
#pragma once

#include "ledger/ledger.h"
#include "ledger/node.h"
#include "press/action.h"
#include "record/id.h"

enum { OFFER_DIGITS = 16, SEAL_DIGITS = 32, TOKEN_LENGTH = OFFER_DIGITS + 1 + SEAL_DIGITS };
enum { PROOF_DIGITS = 64 - TOKEN_LENGTH }; /* All the room that a token leaves in a button. */

struct token {
    char text[TOKEN_LENGTH + 1];
};

struct offer {
    char name[OFFER_DIGITS + 1];
    int64_t expires_at;

    /*
     * channel, card and title; episode, or a digest's episodes[]; proposal and digest, if it is
     * about one; silence_ms, if it has that button.
     */
    json_t *terms;
};

void offer_release(struct offer *offer);

/* Makes the tables of lib/press. Commits the open batch if they are not up to date. */
bool offers_prepare(struct ledger *ledger, struct error *error);

/* Given the terms, finds their offer; or, if there is none in force, makes it in the open batch. */
bool offer_make(struct ledger *ledger, struct offer *offer, int64_t life, struct error *error);

struct token offer_token(const struct offer *offer, const struct action *action,
                         const struct node_key *key);

/* Whether text could be one of our tokens, going by its looks alone. */
bool token_is_well_formed(const char *text);

/* Fills an empty offer, expired or not. Leaves *action NULL if the token is not one that we made.
 */
bool offer_find(struct ledger *ledger, const char *token, struct offer *offer,
                const struct action **action, struct error *error);
