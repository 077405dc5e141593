/* Sums of money, some of whose parts may have no price. */
#pragma once

#include "stats/stats.h"

/* Each makes a new MONEY of board.h. calls includes those that are unpriced. */
json_t *money_new(double usd, int64_t calls, int64_t unpriced);

/* What a record or a verdict says that it cost. */
json_t *money_of(const json_t *priced);

/* What the model calls of one program cost, or with NULL, those of all. */
bool money_spent(struct ledger *ledger, const char *who, struct period period, json_t **money,
                 struct error *error);
