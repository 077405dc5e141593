/* Shell commands that stand in for an agent's own file tools, which its user can review. */
#pragma once

#include "hook/rules.h"

/* Denies a command of a kind that "refuse-stand-ins" lists, and names the provider's tool. */
void standin_judge(const struct rulebook *book, const struct hook_event *event, const char *command,
                   struct hook_reply *reply);
