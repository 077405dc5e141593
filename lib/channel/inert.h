/*
 * Text that an app will not turn into a link or a mention. Where a platform has no way to say so,
 * a zero-width space goes inside the word: it reads the same, but is no longer recognised.
 */
#pragma once

#include "base/buffer.h"

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

enum inert {
    INERT_URLS = 1,  /* Words with a scheme, or that start with "www." */
    INERT_NAMES = 2, /* Bare host names, mail addresses and IP addresses. */
    INERT_PINGS = 4, /* @name, and the tags that begin with "<". */
    INERT_ALL = INERT_URLS | INERT_NAMES | INERT_PINGS,
};

void inert_add(struct buffer *out, const char *text, enum inert what);

/* The same as a string, which the caller frees. */
char *inert_text(const char *text, enum inert what);

/* Whether INERT_URLS or INERT_NAMES would alter the word. */
bool inert_could_link(const char *word);
