/* hook-notify as a filter, as one of that filter's workers, and as a dry run of both. */
#pragma once

#include "config/config.h"

#include <jansson.h>

bool notify_filter(const struct config *config, struct error *error);
bool notify_work(const struct config *config, const char *lane, struct error *error);

/* Prints a delivery for each message that the input would make, were it the first ever. */
bool notify_dry_run(const struct config *config, void (*print)(const json_t *delivery),
                    struct error *error);
