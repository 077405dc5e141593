/* A time, however a sender spells it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Takes Unix time in any unit from seconds to nanoseconds, ISO 8601 and its relatives, and the
 * forms of mail and of date(1). With no zone it is UTC. Returns false for the zeros that mean "not
 * set", and rather than guess at 01/02/2026 or at a zone such as IST.
 */
bool moment_read(const char *text, int64_t *time);
