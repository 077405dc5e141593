/* The verbs of hook-check that deal in findings. format is what --format gave, or NULL. */
#pragma once

#include "cli/cli.h"

/*
 * tool LINTER [ARGUMENT...]: the program needs .command_at = 2 and .command_verbs = "tool".
 * repository is the .hookline/check.conf of the repository around us, or NULL.
 */
bool finding_verb_tool(const struct invocation *invocation, const struct config *repository,
                       const char *format, struct error *error);

/* analyze [FILE...]: top is what --top N gave, or NULL. */
bool finding_verb_analyze(const struct invocation *invocation, const char *format, const char *top,
                          struct error *error);

/*
 * For a mistake in the repository's file. An agent asked only for its linter, and may not mend the
 * file, so it gets a line on stderr and true.
 */
bool finding_goes_on_despite(const struct error *error);
