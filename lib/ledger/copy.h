/* Copying a ledger that is in use. */
#pragma once

#include "ledger/ledger.h"

/* Makes a ledger in a folder that has none: this one as of one moment. No writer waits for it. */
bool ledger_copy(struct ledger *ledger, const char *folder, struct error *error);
