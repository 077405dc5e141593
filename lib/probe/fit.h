/* How well a runbook fits an alert. */
#pragma once

#include "config/ini.h"

#include <jansson.h>

/* {0} is no fit at all. */
struct fit {
    enum { FIT_NONE, FIT_FALLBACK, FIT_BODY, FIT_TITLE, FIT_RULE, FIT_MATCHERS } grade;
    bool own; /* The runbook is the user's. */
    int64_t priority;
};

/* top is the part of a runbook before its first heading. */
struct fit fit_of(const struct config_section *top, bool own, const json_t *event);

bool fit_beats(struct fit fit, struct fit other);
