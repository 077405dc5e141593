/* What pruning trims from the table of agents' runs. */
#pragma once

#include "ledger/retention.h"

extern const struct retention job_retention[];
