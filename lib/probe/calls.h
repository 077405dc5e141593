/* What can be told from stored calls alone, by programs that make none. */
#pragma once

#include <jansson.h>

/* What a tool call did, in a line: a command as it would be typed. The caller frees it. */
char *call_summary(const json_t *call);

/* What a run's calls add up to: model_calls, tool_calls, tokens and cost_usd; and, if roles took
 * part, the same for each in "roles". A new reference. */
json_t *report_bill(const json_t *calls);
