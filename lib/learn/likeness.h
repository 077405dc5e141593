/* From what one run saw and said to what will be true of the same cause on another day. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <jansson.h>

enum { LIKENESS_CAPTURES = 16 };

/* The caller sets conclusion, pids and names, which starts as an empty object. */
struct likeness {
    const char *conclusion;
    struct list pids;
    json_t *names; /* For each figure that a sign has captured: its name, and if it has a unit. */
    int given;     /* How many names. */
};

#define AUTO_LIKENESS AUTO(likeness_release) struct likeness

void likeness_release(struct likeness *likeness);

/*
 * Adds the "when", "as" and "between" of a sign that knows a line again, by the words that the
 * quotation touches and those that the conclusion repeats.
 */
void likeness_of_line(struct likeness *likeness, const char *line, size_t quote_at,
                      size_t quote_length, struct buffer *keys);

/* Adds a command with each captured pid as its {name}. Adds any other pid to missing. */
void likeness_of_command(const struct likeness *likeness, const char *command, struct buffer *out,
                         struct list *missing);

/*
 * Adds the conclusion as one value of one line, with each captured figure as its {name}. Any other
 * would be stale, so it becomes N, unless it is part of a word that stands in rules.
 * Returns false if one did.
 */
bool likeness_of_conclusion(const struct likeness *likeness, const char *rules, struct buffer *out);
