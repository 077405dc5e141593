/* An approval as plain files, from which OpenSSH and coreutils alone confirm it. */
#pragma once

#include "ledger/ledger.h"

/* typed is, or begins, the id of an approval or of its proposal. Overwrites nothing. */
bool export_approval(struct ledger *ledger, const char *typed, const char *folder,
                     struct error *error);
