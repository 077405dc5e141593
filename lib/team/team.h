/* The team: triage, the investigator, a reviewer who can send it back, and a remediator. */
#pragma once

#include "agent/brief.h"

/* As agent_investigate. */
bool team_investigate(struct inquiry *inquiry, const struct assignment *assignment,
                      struct error *error);
