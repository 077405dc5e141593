/* Other ways to investigate than our own tool loop: an agent CLI, or a recorded run. */
#pragma once

#include "agent/brief.h"

/* Whether the configuration, or the inquiry's event, chooses one. */
bool engine_is_chosen(const struct inquiry *inquiry);

/* As agent_investigate. */
bool engine_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                        struct error *error);
