/* Rehearses a recorded run. */
#pragma once

#include "run/work.h"

/* typed names the run, as for request_find. Returns when the rehearsal has its report. */
bool rehearse_run(const struct worksite *site, const char *typed, struct error *error);
