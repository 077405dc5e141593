/* hook-guard run: the policy, rewrites and all, for a command that is then run here. */
#pragma once

#include "cli/cli.h"

/* Does not return if the command is run. With only_check, prints what would be run instead. */
bool hook_run(const struct invocation *invocation, bool only_check, struct error *error);
