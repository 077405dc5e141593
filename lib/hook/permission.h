/* The rules by which an agent itself allows a command, refuses it, or asks its user. */
#pragma once

#include "hook/event.h"

/* Whether one in the agent's files or arguments seems to name a program, or a command's start. */
bool permission_names(const struct hook_event *event, const char *program);
