/* Commands as lists of words: read with a shell's quoting, but never given to a shell. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

/*
 * Splits text at white space, honouring '...', "..." and backslash. Nothing is expanded.
 * Where a character of special (or a backslash, if special is not empty) was quoted, it comes out
 * behind a backslash, so that a caller that gives it a meaning can tell it from a literal one.
 */
bool words_split(const char *text, const char *special, struct list *words, struct error *error);

/* Adds one word as a person would type it to a shell, with control characters made visible. */
void words_add_quoted(struct buffer *out, const char *word);

/* Joins words that end in NULL, as they are. The caller frees the result. */
char *words_join(char *const *words, const char *separator);

/* The same, as a line from which any sh reads those very words. It is not for a terminal. */
char *words_for_shell(char *const *words);
