/* The "[fix NAME] allow" rules: what may ever be run, whoever signs. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/*
 * The first section that is for the step's host and has a rule that matches its argv word by word,
 * or NULL. See hook-approve(1).
 */
const struct config_section *allow_find(const struct config *config, const json_t *step);

/* The same, but it fails with EX_NOPERM, and quotes the command. */
bool allow_check(const struct config *config, const json_t *step, struct error *error);

/* How long a step that the section allows may take. */
int64_t allow_timeout(const struct config_section *rule);

#define DEMAND_KEY "key"
#define DEMAND_TWO "two-people"

/* The name of a section that allows a step of the proposal and makes that demand, or NULL. */
const char *allow_demander(const struct config *config, const json_t *proposal, const char *demand);
