/*
 * A shape is what is known of some text before the command runs: a string in which a few control
 * characters are holes, each standing for text of a certain kind. A hole may turn out empty.
 */
#pragma once

#include "base/buffer.h"

#define HOLE_ANY "\1"
#define HOLE_OUTSIDE "\2" /* Anything, but not of the command's making: a token from a file. */
#define HOLE_ROWS "\3"    /* Anything, but each line starts with a name. */
#define HOLE_NAMES "\4"   /* Words that start with no dash and hold no wildcard. */
#define HOLE_NAME "\5"    /* Just one of those, and so never empty. */
#define HOLE_NUMBERS "\6"

#define HOLES_WILD HOLE_ANY HOLE_OUTSIDE HOLE_ROWS
#define HOLES_TEXT HOLES_WILD HOLE_NAMES HOLE_NAME
#define HOLES HOLES_TEXT HOLE_NUMBERS

static inline bool shape_has(const char *shape, const char *characters) {
    return strpbrk(shape, characters) != NULL;
}

static inline bool shape_is_known(const char *shape) {
    return !shape_has(shape, HOLES);
}

/* Adds text as it stands. A character that would pass for a hole becomes the widest of them. */
void shape_add_text(struct buffer *shape, const char *text, size_t length);

bool shape_is_numeric(const char *shape);
bool shape_may_be_option(const char *shape);

/* Whether this could make an option of a hole before it that is empty or negative: "-4" and "K". */
bool shape_extends_hole(char character);

bool shape_may_start(const char *shape, const char *prefix);

/* The narrowest single hole that covers each word or line of the shape. */
const char *shape_kind(const char *shape);

/* Adds a shape that covers both. Joining again and again comes to rest. */
void shape_join(struct buffer *joined, const char *first, const char *second);

/*
 * Whether every text of this shape fits a pattern of the policy: choices with | between, in which
 * * is any text and # a number, and \* is a star. After a !, the choices are those that it must
 * not fit.
 */
bool shape_fits(const char *shape, const char *pattern, bool any_case);

/* Whether some text of this shape might fit one of the choices. */
bool shape_may_fit(const char *shape, const char *choices, bool any_case);
