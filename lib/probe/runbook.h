/* Runbooks: SKILL.md files with their checks in "hookline" code blocks. See hookline-runbook(5). */
#pragma once

#include "config/config.h"

#include <jansson.h>

struct runbook {
    char *name; /* Its folder's. NULL when there is no runbook. */
    struct config rules;
};

#define AUTO_RUNBOOK AUTO(runbook_release) struct runbook

void runbook_release(struct runbook *runbook);

/*
 * Loads the first runbook that is for the event: the user's own before the shipped ones, each by
 * name. All are read afresh. A line about each that is broken is added to faults.
 */
void runbook_choose(struct runbook *runbook, const struct config *config, const json_t *event,
                    struct list *faults);
