/*
 * Whether a press can have its effect, as far as can be told now. The pipeline decides again; this
 * is so that the person hears at once, and so that a press in vain does not use the button up.
 */
#pragma once

#include "config/config.h"
#include "press/use.h"

/* Set the first four; the rest start empty. */
struct attempt {
    const char *actor;
    const char *actor_name; /* Their own choice, so only ever shown. May be NULL, as may these: */
    const char *delivery;
    const char *text;

    struct offer offer;
    const struct action *action; /* NULL for a token that we do not know. */
    json_t *alert;               /* The event or the proposal that it is about, if it was found. */
    bool needs_two;
    struct buffer refusal; /* Empty if there is none. */
};

#define AUTO_ATTEMPT AUTO(attempt_release) struct attempt

void attempt_release(struct attempt *attempt);

/* Looks the token up, and writes nothing. */
bool attempt_open(struct ledger *ledger, const struct config *config, const char *token,
                  struct attempt *attempt, struct error *error);

/* Fills in the refusal, if there is cause, and writes nothing. Fails only if the ledger does. */
bool attempt_vet(struct ledger *ledger, const struct config *config, struct attempt *attempt,
                 struct error *error);

/*
 * Vets it in turn, and stores its press in the open batch, unless it is a resend: that gets the
 * answer it got before. A refusal is stored too, for that channel, with whether the person will be
 * told by the reply; unless it comes from a link, which anyone may hold.
 */
bool attempt_store(struct ledger *ledger, const struct config *config, struct attempt *attempt,
                   const char *channel, bool told, struct error *error);

/* What to tell the person whose press was stored. */
const char *attempt_outcome(const struct attempt *attempt);
