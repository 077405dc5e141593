/* Patrols: briefs that a timer brings, and whose figures come from the ledger. */
#pragma once

#include "probe/inquiry.h"

/*
 * If the inquiry's event is such a brief, does what a runbook would: records the figures as calls,
 * and concludes from them. A model, if there is one, goes on from there.
 */
bool patrol_walk(struct inquiry *inquiry, bool *walked, struct error *error);

/* Whether it was a brief whose figures held no news, and so leave nothing for a model to do. */
bool patrol_found_nothing(const struct inquiry *inquiry);
