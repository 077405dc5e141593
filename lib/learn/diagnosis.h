/* Distilled runbooks at work: each looks for the signs of one known cause. */
#pragma once

#include "probe/inquiry.h"
#include "probe/runbook.h"

/* How the "shows" of a sign's call begins, by which distilling knows one. */
#define SIGN_SHOWS "A sign that"

/*
 * Looks for a runbook's signs in order, as recorded calls, and stops at the first that is missing.
 * Only if all are there does it set *made, and put its diagnosis before what was found so far.
 */
bool diagnosis_try(struct inquiry *inquiry, const struct runbook *runbook, bool *made,
                   struct error *error);
