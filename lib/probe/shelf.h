/* Which runbooks there are, and which of them is for an alert. */
#pragma once

#include "probe/runbook.h"

/* The name and the SKILL.md of each runbook. The first "own" of them are the user's. */
struct shelf {
    struct list names, paths;
    size_t own;
};

#define AUTO_SHELF AUTO(shelf_release) struct shelf

void shelf_fill(struct shelf *shelf, const struct config *config);
void shelf_release(struct shelf *shelf);

/*
 * Loads the runbook that fits the event best, as hookline-runbook(5) sets out. All are read afresh.
 * A line about each that is broken is added to faults.
 */
void runbook_choose(struct runbook *runbook, const struct config *config, const json_t *event,
                    struct list *faults);
