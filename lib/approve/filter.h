/* hook-approve in the pipeline, and the worker that runs the fixes that presses approve. */
#pragma once

#include "config/config.h"

bool approve_filter(const struct config *config, struct error *error);

/* It starts even if a rule has broken since, so as to tell the person why nothing ran. */
bool approve_work(const char *config_path, struct error *error);
