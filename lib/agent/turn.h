/* One turn of a dialogue: what we say, whether it can be afforded, and what the reply amounts to.
 */
#pragma once

#include "agent/dialogue.h"

/*
 * Leaves it asking, or settled for want of money. If others are under way, it may be left as it
 * was, since they will hand back most of what they reserved.
 */
bool turn_begin(struct dialogue *dialogue, struct error *error);

/* Once its ask has ended: runs the tools that the reply asks for, or takes its answer. */
bool turn_end(struct dialogue *dialogue, struct error *error);

/* Adds our turn to the conversation, which is then fit to be taken up again. */
bool turn_speak(struct dialogue *dialogue, struct error *error);
