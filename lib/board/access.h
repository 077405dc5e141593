/*
 * Who may use the board. A person has one token, which signs a browser in and gives it a session.
 * The ledger keeps only the digests of both, so reading it, or a backup, signs nobody in.
 */
#pragma once

#include "ledger/ledger.h"
#include "record/id.h"

#include <jansson.h>

/* An actor is this and a person's name. */
#define BOARD_ACTOR "board:"

enum { SECRET_BYTES = 24 };

struct access_secret {
    char text[2 * SECRET_BYTES + 1];
};

struct visitor {
    struct id name; /* Empty if nobody is signed in. */
    struct access_secret session;
};

bool access_prepare(struct ledger *ledger, struct error *error);

/*
 * All that write do so in the open batch. These two end the person's token and its sessions, and
 * store an "access" record.
 */
bool access_issue(struct ledger *ledger, const char *name, const char *issuer,
                  struct access_secret *token, struct error *error);
bool access_revoke(struct ledger *ledger, const char *name, const char *revoker,
                   struct error *error);

/* Appends a "token" record for each person: name, actor, at, issuer and sessions. */
bool access_list(struct ledger *ledger, json_t *tokens, struct error *error);

/* Each leaves the name empty for a secret that is unknown, revoked or expired. */
bool access_sign_in(struct ledger *ledger, const char *token, int64_t life, struct visitor *visitor,
                    struct error *error);
bool access_recognise(struct ledger *ledger, const char *session, struct visitor *visitor,
                      struct error *error);

bool access_sign_out(struct ledger *ledger, const struct visitor *visitor, struct error *error);

/* What each form must bring back. Only a page of that session can know it. */
struct digest_text access_form_key(const struct visitor *visitor);

/* A double tap sends a form twice. Gives the press that this form has just made, or no id. */
bool access_recall_form(struct ledger *ledger, const struct visitor *visitor, const char *form,
                        struct id *press, struct error *error);
bool access_note_form(struct ledger *ledger, const struct visitor *visitor, const char *form,
                      const char *press, struct error *error);
