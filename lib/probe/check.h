/* The command that a runbook's [check] stands for. */
#pragma once

#include "base/list.h"
#include "config/config.h"

#include <jansson.h>

struct check {
    const char *runbook; /* Its name. */
    const struct config_section *section;
    const json_t *values; /* See values.h. */
    const char *input;
};

/* Joins what the checks under "input" printed. The caller frees the result. */
char *check_input(const struct config_section *section, const json_t *outputs);

/* Adds the command as people are shown it. Fails as values_fill_command does. */
bool check_show(const struct check *check, struct list *shown, struct error *error);

/* Adds the command that runs. Fails like that too, or if its script cannot be read. */
bool check_command(const struct check *check, struct list *argv, struct error *error);
