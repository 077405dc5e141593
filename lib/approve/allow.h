/* The "[fix NAME] allow" rules: what may ever be run, whoever signs. */
#pragma once

#include "config/config.h"

/* The section with the first rule that matches argv word by word, or NULL. See hook-approve(1). */
const struct config_section *allow_find(const struct config *config, const struct list *argv);
