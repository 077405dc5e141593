/* Small operations on strings, and the one way that outside text reaches a terminal. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

static inline bool text_is(const char *text, const char *other) {
    return text != NULL && other != NULL && strcmp(text, other) == 0;
}

static inline bool text_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_is_blank(const char *text) {
    return text[strspn(text, " \t\r\n")] == '\0';
}

bool text_ends(const char *text, const char *suffix);

/* Whether text is one of the words of a list such as "firing resolved". */
bool text_among(const char *text, const char *words);

/* Cuts white space, no-break spaces included, from both ends, in place. */
char *text_trim(char *text);

/* Puts the letters of ASCII in lower case, in place, and returns text. */
char *text_lower(char *text);

/* Copies what fits of a word's letters and digits, in lower case: "API-Key" gives "apikey". */
void text_squash(char *word, size_t size, const char *text, size_t length);

/*
 * Adds text so that it can only be read, never obeyed: control characters, line breaks, marks that
 * reorder or hide text, and bytes that are not UTF-8 are spelled out, as in \x1b.
 */
void text_add_visible(struct buffer *out, const char *text);

/* The same for one formatted line, which is cut at 4 KiB and ends in a newline. */
void text_add_line(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for several lines: each is indented and ends in a newline, and tabs become spaces. */
void text_add_indented(struct buffer *out, const char *indent, const char *text);

/* The same again, with lines broken between words to fit the width. */
void text_add_wrapped(struct buffer *out, const char *indent, const char *text, size_t width);

/* Keeps the known word that is fewest edits from a misspelt one. Start with {.word = word}. */
struct nearest {
    const char *word;
    const char *best;
    size_t distance;
};
void nearest_offer(struct nearest *nearest, const char *candidate);

/* "" or "s", to follow a noun. */
static inline const char *text_plural(int64_t count) {
    return count == 1 ? "" : "s";
}

/* The text with each occurrence of a word, which is not empty, replaced. The caller frees it. */
char *text_replace(const char *text, const char *word, const char *replacement);
