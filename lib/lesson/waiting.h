/* Lessons between the call that spawns a sub-agent and its start, which share no id. */
#pragma once

#include "hook/event.h"

/* Leaves text, which may be empty, for the session's next sub-agent that has none yet. */
bool waiting_put(const char *state, const struct hook_event *event, const char *text,
                 struct error *error);

/* Adds the session's oldest, if there is one. No other process gets the same. */
void waiting_take(const char *state, const struct hook_event *event, struct buffer *out);
