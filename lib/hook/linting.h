/* An agent's calls of linters, and what they have found before. See hookline-linters(5). */
#pragma once

#include "hook/handler.h"

/*
 * The command with "hook-check tool" before each linter whose report only the agent will read, or
 * NULL if there is none. The caller frees it, and has yet to judge it.
 */
char *linting_rewrite(const struct config *config, const char *config_path,
                      const struct hook_event *event, const char *command);

/* The handler that tells an agent, after an edit, the most frequent findings in those files. */
bool linting_recall(struct hook_call *call, struct error *error);
