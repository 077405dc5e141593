/* The investigator's "delegate" tool: tasks for the user's roles, carried out side by side. */
#pragma once

#include "agent/dialogue.h"

/* Gives a started dialogue the tool, if there is any role to call on. */
void delegate_allow(struct dialogue *investigator);

/* Adds those roles to a system prompt. */
void delegate_add_roles(struct buffer *system, const struct dialogue *investigator);
