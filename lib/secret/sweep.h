/* One pass over a text, which blanks the secrets that its words introduce. */
#pragma once

#include "base/buffer.h"

#define REDACTED "[redacted]"

struct stretch {
    const char *start;
    const char *end;
};

/* The secret that follows a word of the text, or an empty stretch. */
typedef struct stretch secret_finder(struct stretch text, struct stretch word);

/* Adds text with REDACTED in place of each secret. A word is letters, digits, "_" and "-". */
void secret_sweep(struct buffer *out, const char *text, size_t length, secret_finder *find);

/* For finders. Each stops at end; skip_until also stops at a NUL. */
const char *skip_any(const char *at, const char *end, const char *characters);
const char *skip_until(const char *at, const char *end, const char *characters);
const char *skip_word(const char *at, const char *end);
