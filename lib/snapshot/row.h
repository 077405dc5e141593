/*
 * A row is a word, then KEY=VALUE fields. Outside text cannot end a row, and holds a space only in
 * the last field, so a pattern that starts at ^ cannot be misled by it.
 */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* Outside text as a field that others follow. */
void row_add_word(struct buffer *out, const char *key, const char *text);

/* Outside text as the last field, cut if it is long, and the end of the row. */
void row_end(struct buffer *out, const char *key, const char *text);

void row_add_size(struct buffer *out, const char *key, int64_t bytes);

/* Says how many rows of a kind were left out, if any were. */
void row_add_omitted(struct buffer *out, const char *kind, size_t count, size_t shown);

int64_t row_percent(int64_t part, int64_t whole);
