/* A payload's values as text. A JSON type is only a hint, so every type has a spelling. */
#pragma once

#include "json/scan.h"

#define NO_BREAK_SPACE "\xC2\xA0"

/*
 * Adds a value with no NUL in it and no white space around it. Null is nothing, a list of scalars
 * has commas between, and any other container is JSON without its secrets.
 */
void value_add(struct buffer *out, const struct node *node);

/* Whether a value says anything: it is not absent, null, false, or empty. */
bool value_present(const struct node *node);

/* These act on the end of a buffer, from start on. */
void value_trim(struct buffer *text, size_t start);
void value_repair(struct buffer *text, size_t start);
void value_keep(struct buffer *text, size_t start, const char *from, const char *to);

/* Cuts it to at most limit bytes and an ellipsis. Returns whether it was longer. */
bool value_shorten(struct buffer *text, size_t start, size_t limit);
