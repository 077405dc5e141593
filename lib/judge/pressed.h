/* The buttons that speak to the judge: ack, silence, useful and noise. */
#pragma once

#include "ledger/ledger.h"
#include "record/loop.h"

bool judge_presses_prepare(struct ledger *ledger, struct error *error);

/* The filter's step. It also passes on the door's refusals that the door could not tell. */
bool judge_take_press(struct ledger *ledger, const struct record *line, struct loop *loop,
                      struct error *error);
