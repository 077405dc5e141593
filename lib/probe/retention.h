/* What pruning must keep for these tables, and what it trims from them. */
#pragma once

#include "ledger/retention.h"

extern const struct retention probe_retention[];
