/*
 * One spending cap, over a sliding window, for everything that asks a model. The most that a call
 * could cost is reserved before it is made, so no number of calls at once can overshoot. A crash,
 * or a call whose cost is never learned, leaves the reservation standing.
 */
#pragma once

#include "ledger/ledger.h"
#include "model/model.h"

bool budget_prepare(struct ledger *ledger, struct error *error);

/* Whether such a call would fit now. It only reads. */
bool budget_fits(struct ledger *ledger, const struct model *model, struct usage worst,
                 bool *fitting, struct error *shortfall, struct error *error);

/* Writes in the open batch. If it does not fit, *reservation is 0 and shortfall says which cap. */
bool budget_reserve(struct ledger *ledger, const struct model *model, struct usage worst,
                    int64_t *reservation, struct error *shortfall, struct error *error);

/* Replaces a reservation with what was really used. */
bool budget_settle(struct ledger *ledger, const struct model *model, int64_t reservation,
                   struct usage used, struct error *error);
