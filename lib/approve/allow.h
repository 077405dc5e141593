/* The "[fix NAME] allow" rules: what may ever be run, whoever signs. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/* The section with the first rule that matches argv word by word, or NULL. See hook-approve(1). */
const struct config_section *allow_find(const struct config *config, const struct list *argv);

#define DEMAND_KEY "key"
#define DEMAND_TWO "two-people"

/* The name of a section that allows a step of the proposal and makes that demand, or NULL. */
const char *allow_demander(const struct config *config, const json_t *proposal, const char *demand);
