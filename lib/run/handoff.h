/* Hands a signed plan to a work node. */
#pragma once

#include "run/work.h"

/* Reads it from path, or from stdin if that is NULL, and returns when it has been carried out. */
bool handoff_carry_out(const struct worksite *site, const char *path, struct error *error);
