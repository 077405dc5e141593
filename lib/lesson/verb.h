/* The verbs of hook-guard that deal with lessons; see hookline-lessons(7). */
#pragma once

#include "config/config.h"

struct lesson_request {
    const struct config *config;
    char *const *words; /* What followed the verb; ends in NULL. */
    const struct list *tags;
    const char *role;  /* Or NULL. */
    const char *since; /* A duration, or NULL. */
    bool text;
};

bool lesson_verb(const struct lesson_request *request, struct error *error);
bool lesson_analyze_verb(const struct lesson_request *request, struct error *error);
