/* Runbooks: SKILL.md files with their checks in "hookline" code blocks. See hookline-runbook(5). */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

#include <jansson.h>

enum { RUNBOOK_LIMIT = 1024 * 1024 };

struct runbook {
    char *name; /* Its folder's. NULL when there is no runbook. */
    struct config rules;
};

#define AUTO_RUNBOOK AUTO(runbook_release) struct runbook

void runbook_release(struct runbook *runbook);

/* Each fills the rules of an empty runbook, which must not move afterwards. */
bool runbook_load(struct runbook *runbook, const char *path, struct error *error);
bool runbook_parse(struct runbook *runbook, const char *path, const char *markdown,
                   struct error *error);

/* Its [diagnosis], or NULL. One that has it is never chosen or walked: see learn/diagnosis.h. */
const struct config_section *runbook_diagnosis(const struct runbook *runbook);

/*
 * Every runbook, the user's own first, read afresh: a new array of {name, description, text (what
 * a model is given of SKILL.md), digest (of that, its scripts and its other files), path, files,
 * origin (shipped, own or distilled), rules (whether it has any), fault (if it is broken)}.
 */
json_t *runbook_catalogue(const struct config *config);

/*
 * For a model: adds about limit bytes of a catalogued runbook's text, or of one of its files if
 * file is not empty, from a line that counts from 1; then says what more there is.
 */
bool runbook_page(const json_t *catalogue, const char *name, const char *file, int64_t from,
                  size_t limit, struct buffer *out, struct error *error);

/*
 * Adds what sh is given to run a script: the libraries that its runbook uses, and then its own
 * text.
 */
bool runbook_read_script(const struct config *rules, const char *path, struct buffer *text,
                         struct error *error);
