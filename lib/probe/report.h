/* The records that an investigation ends in. */
#pragma once

#include "probe/inquiry.h"

/*
 * Appends each role's own report to an array, then the run's, which it points to, and the proposal
 * if there are steps. The bill is the ledger's.
 */
bool report_make(struct inquiry *inquiry, json_t *records, const json_t **report,
                 struct error *error);
