/*
 * A work node's powers are locked in every process, until one has checked a signed plan. So no
 * other verb, present or future, can come by them: all see a read-only node.
 */
#pragma once

#include "config/ini.h"

bool config_is_work_node(const struct config *config);

/* For the rest of this process. */
void config_unlock_work(void);

/* The [work] section once it is unlocked; otherwise NULL. */
const struct config_section *config_work(const struct config *config);
