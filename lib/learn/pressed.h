/* The presses that decide on a suggestion or a draft. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/loop.h"

/* Each needs a "target", and the "digest" that the person was shown. */
#define LEARN_ACTIONS "accept-suggestion drop-suggestion save-draft drop-draft"

/* A filter's step, as press_take. It prints the revision, or the reject that says why not. */
bool learn_take_press(struct ledger *ledger, const struct config *config, const struct record *line,
                      struct loop *loop, struct error *error);
