/* A sandbox beside the investigator's, for a program that has a section of its own. */
#pragma once

#include "sandbox/resident.h"
#include "secret/redact.h"

/*
 * Adds the section's read, groups and openings to the plan, and builds it. It has the user of
 * [probe] and hides what that hides, but gains nothing from it. The section may be NULL.
 */
bool annex_build(struct sandbox *sandbox, const struct config *config,
                 const struct config_section *section, struct sandbox_plan *plan,
                 struct error *error);

/*
 * The last of what the program wrote on stderr, as one redacted line after ": ", or "". The
 * keeper's advice is made to name the given section in place of [probe], or, given NULL, is left
 * out. The caller frees it.
 */
char *annex_last_words(const struct resident *resident, struct redactor *redactor,
                       const char *heading);

/* Whether its stderr tells of something that it could not open. */
bool annex_was_denied(const struct resident *resident);

/* Adds outside text as a command's output is kept: redacted, and cut to its head and its tail. */
void annex_keep_output(struct buffer *out, struct redactor *redactor, const char *text);
