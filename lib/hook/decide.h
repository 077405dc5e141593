/* The policy for coding agents: a posture, the user's rules and the nearest repository's. */
#pragma once

#include "hook/handler.h"

/*
 * Leaves the decision on a shell command in a folder (NULL for this one) in an empty reply, as if
 * it were rewritable. It runs and records nothing. It fails if a policy is broken, which is a
 * denial.
 */
bool hook_decide_command(const struct config *config, const char *command, const char *folder,
                         struct hook_reply *reply, struct error *error);

/* The handler of gate events. */
bool hook_guard_tool(struct hook_call *call, struct error *error);

/* The handler that gives advice after a tool, to a provider that takes none before. */
bool hook_advise_late(struct hook_call *call, struct error *error);

/* Fills a zeroed event with a call of the shell, by no provider. folder may be NULL. */
bool hook_event_of_command(struct hook_event *event, const char *command, const char *folder,
                           struct error *error);
