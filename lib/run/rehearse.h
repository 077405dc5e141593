/* Rehearses a recorded run. */
#pragma once

#include "run/dossier.h"
#include "run/work.h"

/* typed names the run, as for request_find. What comes of it is in rehearsal, and is not stored. */
bool rehearse_run(const struct worksite *site, const char *typed, struct dossier *rehearsal,
                  struct error *error);
