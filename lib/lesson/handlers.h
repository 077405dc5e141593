/* What hook-guard does for a coding agent besides guarding it. All are optional handlers. */
#pragma once

#include "hook/handler.h"

/* Before a tool. Only one that starts a sub-agent makes it do anything, or open the ledger. */
bool lesson_on_spawn(struct hook_call *call, struct error *error);
bool lesson_on_subagent_start(struct hook_call *call, struct error *error);

/* After a tool or a sub-agent: adds the outcome to the record. Neither opens the ledger. */
bool lesson_on_outcome(struct hook_call *call, struct error *error);

/* After a tool: gives the agent a long output in short. */
bool lesson_on_output(struct hook_call *call, struct error *error);
