/* What pruning trims from these tables. The counts stay. */
#pragma once

#include "ledger/retention.h"

extern const struct retention stats_retention[];
