/* Checks that several kinds of section need. Each takes NULL, and blames the line at fault. */
#pragma once

#include "config/ini.h"

/* That a number or a duration, if it is given, is not 0. */
bool config_check_positive(const struct config_section *section, const char *key,
                           struct error *error);

/* That each item of "connect" is HOST:PORT. */
bool config_check_endpoints(const struct config_section *section, struct error *error);
