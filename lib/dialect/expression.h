/* A way to a value, with fallbacks: labels.team | $.team | @x-team | "nobody". */
#pragma once

#include "json/scan.h"

/* The most that each of several alerts may take from one value of the payload around them. */
enum { SHARED_VALUE_LIMIT = 4096 };

/* Where paths start. */
struct scope {
    const struct node *alert;
    const struct node *payload; /* For "$." */
    const struct node *headers; /* For "@" */

    /* 0 for a lone alert; else a number that the alerts of one payload share with no others. */
    uint64_t batch;
};

/* The unread part of a key's value. key_prefix goes before the first key of each path. */
struct phrase {
    const char *at;
    const char *key_prefix;
};

struct expression {
    struct term *terms;
    size_t count;
};

void expression_release(struct expression *expression);

/* Reads as far as the expression goes, and the spaces after it. Release it even on failure. */
bool expression_parse(struct expression *expression, struct phrase *phrase, struct error *error);

/* Adds the first alternative that has any text, or is a literal. Returns whether there was one. */
bool expression_add(struct buffer *out, const struct expression *expression,
                    const struct scope *scope);

/* The first alternative that says something (see value_present), else any that exists, or NULL. */
const struct node *expression_node(const struct expression *expression, const struct scope *scope);

/* Whether a node is one that several alerts share, and too large to repeat for each. */
bool scope_overshares(const struct scope *scope, const struct node *node);
