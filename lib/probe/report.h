/* The records that an investigation ends in. */
#pragma once

#include "probe/inquiry.h"

/*
 * Appends each role's own report to an array, then the run's, which it points to, and the proposal
 * if there are steps. The bill is the ledger's.
 */
bool report_make(struct inquiry *inquiry, json_t *records, const json_t **report,
                 struct error *error);

/* What a run's calls add up to: model_calls, tool_calls, tokens and cost_usd; and, if roles took
 * part, the same for each in "roles". A new reference. */
json_t *report_bill(const json_t *calls);
