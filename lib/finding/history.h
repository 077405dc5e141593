/* The runs that are kept, and what recurs in them. */
#pragma once

#include "config/config.h"
#include "finding/result.h"

/* Spools the run and its findings, redacted. It never waits; a failure is a line on stderr. */
void history_keep(const struct config *config, const struct check_run *run);
