/* The records that an investigation ends in. */
#pragma once

#include "probe/inquiry.h"

/* Appends the report to an array, and the proposal if there are steps. The bill is the ledger's. */
bool report_make(struct inquiry *inquiry, json_t *records, struct error *error);

/* What a run's calls add up to: model_calls, tool_calls, tokens and cost_usd. A new reference. */
json_t *report_bill(const json_t *calls);
