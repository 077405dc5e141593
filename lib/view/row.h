/* An episode as a row of the board. For lib/view alone. */
#pragma once

#include "stats/spell.h"

/* A new ROW of board.h, or NULL if the spell has neither an alert nor a proposal to show. */
bool row_make(struct ledger *ledger, const struct spell *spell, json_t **row, struct error *error);
