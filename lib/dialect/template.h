/* Text with expressions in braces: "{name} failed on {branch | "no branch"}". */
#pragma once

#include "dialect/expression.h"

struct template {
    struct piece *pieces;
    size_t count;
};

void template_release(struct template *template);

/* Release it even on failure. */
bool template_parse(struct template *template, struct phrase phrase, struct error *error);

/* Adds the filled template; or, if some expression has no value, nothing, and returns false. */
bool template_add(struct buffer *out, const struct template *template, const struct scope *scope);

/* The same with a NUL after each value, so that no other values can give the same bytes. */
bool template_add_delimited(struct buffer *out, const struct template *template,
                            const struct scope *scope);
