/* The ledger's counts in Prometheus's text format. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"
#include "ledger/ledger.h"

/* Adds the same series whatever the ledger holds: no label's value comes from outside. */
bool metrics_write(struct ledger *ledger, const struct config *config, struct buffer *out,
                   struct error *error);
