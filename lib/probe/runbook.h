/* Runbooks: SKILL.md files with their checks in "hookline" code blocks. See hookline-runbook(5). */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

#include <jansson.h>

struct runbook {
    char *name; /* Its folder's. NULL when there is no runbook. */
    struct config rules;
};

#define AUTO_RUNBOOK AUTO(runbook_release) struct runbook

void runbook_release(struct runbook *runbook);

/*
 * Loads the runbook that fits the event best, as hookline-runbook(5) sets out. All are read afresh.
 * A line about each that is broken is added to faults.
 */
void runbook_choose(struct runbook *runbook, const struct config *config, const json_t *event,
                    struct list *faults);

/*
 * Every runbook, the user's own first, read afresh: a new array of {name, description, text (the
 * whole SKILL.md), digest (of SKILL.md and its scripts)}.
 */
json_t *runbook_catalogue(const struct config *config);

/*
 * Adds what sh is given to run a script: the libraries that its runbook uses, and then its own
 * text.
 */
bool runbook_read_script(const struct config *rules, const char *path, struct buffer *text,
                         struct error *error);
