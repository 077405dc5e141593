/* hook-post status. */
#pragma once

#include "config/config.h"

/* Prints the runs that are going and those that ended in the last day, or else all. */
bool status_print(const struct config *config, bool all, bool as_text, struct error *error);
