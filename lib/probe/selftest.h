/* "hook-probe selftest". */
#pragma once

#include "config/config.h"

/* Prints the measured posture. Fails if the line does not hold. */
bool selftest_print(const struct config *config, bool as_text, struct error *error);
