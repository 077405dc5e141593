/* A model's report, taken on no trust: what it says it saw is checked against what was recorded. */
#pragma once

#include "probe/inquiry.h"

/*
 * Puts the report in text in place of the runbook's findings. An observation that cites no call, or
 * quotes what that call did not print, is moved to inferred and flagged. Returns false, and changes
 * nothing, if text holds no report.
 */
bool findings_take(struct inquiry *inquiry, const char *text);

/* For a model that would only write prose: all of it is inference, and is labelled so. */
void findings_take_prose(struct inquiry *inquiry, const char *text);
