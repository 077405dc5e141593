/* How a tool call ended, even where its payload does not say. */
#pragma once

#include "hook/event.h"

struct ending {
    enum hook_outcome outcome;
    int exit_status; /* -1 if it is not known. */
    char *output;
};

#define AUTO_ENDING AUTO(ending_release) struct ending

void ending_release(struct ending *ending);

/* What the event says, or else, for a command of Codex, what the session's transcript does. */
struct ending ending_of(const struct hook_event *event);
