/* A group's "run" lines, apart from running them, for which see task.h. */
#pragma once

#include "finding/linter.h"

/* Fails, naming the line, if one of the group's commands could never be run as it is written. */
bool group_check_commands(const struct config_section *group, const struct linters *linters,
                          struct error *error);
