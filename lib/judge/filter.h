/* The judge as a filter, and the same as a dry run. */
#pragma once

#include "config/config.h"

#include <jansson.h>

bool judge_filter(const struct config *config, struct error *error);

/*
 * Given events on stdin, it is a filter too. Otherwise print gets each stored event, then the
 * totals.
 */
bool judge_dry_run(const struct config *config, void (*print)(const json_t *record),
                   struct error *error);
