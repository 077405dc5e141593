/* The rules by which an agent itself allows a command, refuses it, or asks its user. */
#pragma once

#include "hook/event.h"

/* Whether one in the agent's files seems to name a program, and so would miss it under another. */
bool permission_names(const struct hook_event *event, const char *program);
