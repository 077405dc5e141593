/* "hook-probe roles": each role as the next run would read it. */
#pragma once

#include "config/config.h"

/* Fails with EX_CONFIG, after printing the rest, if any is broken. */
bool roster_print(const struct config *config, bool as_text, struct error *error);
