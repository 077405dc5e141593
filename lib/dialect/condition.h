/* A test of a payload: "has issue and not comment and action is opened, re*". */
#pragma once

#include "dialect/expression.h"

struct condition {
    struct clause *clauses;
    size_t count;
};

void condition_release(struct condition *condition);

/* Release it even on failure. */
bool condition_parse(struct condition *condition, struct phrase phrase, struct error *error);

/* scratch is working space, whose contents are lost. */
bool condition_holds(const struct condition *condition, const struct scope *scope,
                     struct buffer *scratch);

/* Whether text matches a pattern, ignoring case, where * stands for any characters. */
bool condition_matches(const char *pattern, const char *text);
