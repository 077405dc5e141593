/*
 * A conversation with a model, kept so that a person can take it up again. It only ever grows:
 * caches and thinking blocks are bound to all that came before them.
 */
#pragma once

#include "ledger/ledger.h"
#include "model/model.h"
#include "secret/redact.h"

struct conversation {
    const char *thread; /* NULL for one that is not kept. */
    json_t *opening;    /* What never changes: the api, model, system, tools and digests. */
    json_t *messages;   /* In the API's own form. */
    size_t saved;
    bool private; /* It holds a secret, so it is not kept. */
};

void conversation_release(struct conversation *conversation);

bool conversation_prepare(struct ledger *ledger, struct error *error);

/* Leaves opening NULL if the thread has none with this model. */
bool conversation_load(struct ledger *ledger, struct conversation *conversation,
                       const struct model *model, struct error *error);

/* Starts the thread afresh, in the open batch. Takes over opening. */
bool conversation_begin(struct ledger *ledger, struct conversation *conversation, json_t *opening,
                        struct error *error);

/* Adds the model's own messages. If they hold a secret, the conversation is no longer kept. */
void conversation_hear(struct conversation *conversation, struct redactor *redactor,
                       json_t *messages);

/* Stores what is new, in the open batch. Call it only when no tool call lacks its result. */
bool conversation_save(struct ledger *ledger, struct conversation *conversation,
                       struct error *error);
