/* A ledger for a rehearsal, which no other process can find and which ends with this one. */
#pragma once

#include "ledger/ledger.h"

bool ledger_open_scratch(struct ledger **ledger, struct error *error);
