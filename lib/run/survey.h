/* A look at the queue of runs from outside, which links none of the investigator. */
#pragma once

#include "ledger/ledger.h"

enum survey_run { SURVEY_NO_RUN, SURVEY_QUEUED, SURVEY_STARTED };

/* How far the unfinished run of an episode's case has got. */
bool survey_run_of(struct ledger *ledger, const char *episode, enum survey_run *run,
                   struct error *error);
