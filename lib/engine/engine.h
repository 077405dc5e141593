/* The exec engine: an agent CLI takes the place of our own tool loop. */
#pragma once

#include "agent/brief.h"

/* Whether "[probe] engine" names one. */
bool engine_is_chosen(const struct config *config);

/* Whether a run can ask any model: an engine may name one though [probe] does not. */
bool probe_has_model(const struct config *config);

/* As agent_investigate. */
bool engine_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                        struct error *error);
