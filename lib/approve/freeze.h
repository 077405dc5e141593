/* The brake: while fixes are frozen none is approved, and one that runs starts no further step. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* A new freeze record, by the user who runs us; one that is not frozen is a thaw. */
json_t *freeze_new(bool frozen, const char *reason);

/* Stores it in the open batch, and puts it in force. */
bool freeze_keep(struct ledger *ledger, const json_t *freeze, struct error *error);

/* Fails with EX_NOPERM, saying by whom and why, while fixes are frozen. */
bool freeze_check(struct ledger *ledger, struct error *error);
