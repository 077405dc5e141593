/* Who has pressed each button, and what they were told: what makes a token single-use. */
#pragma once

#include "press/offer.h"

struct use {
    const char *offer; /* Its name; "" for a token that we do not know. */
    const char *action;
    const char *actor;
    const char *delivery; /* The platform's name for this press; NULL if it has none. */
};

/* Whether this very press came before; if it was refused then, adds why to refusal. */
bool use_recall(struct ledger *ledger, const struct use *use, bool *found, struct buffer *refusal,
                struct error *error);

/* Fails with EX_NOPERM, saying when and by whom, if the button has had a press that counted. */
bool use_check_first(struct ledger *ledger, const struct use *use, struct error *error);

/* The same for a button that takes several people: only this actor's presses since then count. */
bool use_check_first_own(struct ledger *ledger, const struct use *use, int64_t since,
                         struct error *error);

/* Writes in the open batch. A press with a refusal other than "" uses nothing up. */
bool use_note(struct ledger *ledger, const struct use *use, const char *refusal,
              struct error *error);
