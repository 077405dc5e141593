/* "hook-probe selftest". */
#pragma once

#include "config/config.h"

#include <jansson.h>

/*
 * Prints the measured posture, and fails if it does not hold. Whenever it was measured, *measured
 * is a new reference to it.
 */
bool selftest_print(const struct config *config, bool as_text, json_t **measured,
                    struct error *error);

/* Fails with EX_TEMPFAIL if a posture holds only because its openings were closed. */
bool selftest_require_answers(const json_t *measured, struct error *error);
