/* Cuts a stream into lines, or into whatever units a filter's own framer finds. */
#pragma once

#include "base/utf8.h"

struct reader;

/*
 * Looks at the unread input, and returns how many bytes make its first unit, or 0 if it needs more.
 * With at_end there is no more, and 0 means all of it. The first seen bytes were there at its last
 * call, so that a framer with state of its own need not look at them again.
 */
typedef size_t framer(void *state, const char *bytes, size_t length, size_t seen, bool at_end);

/* {0} reads lines from stdin. UTF-16 is turned into UTF-8, and a byte order mark is dropped. */
struct reader {
    framer *frame;
    void *frame_state;
    bool ended;

    struct buffer text;
    size_t start;
    size_t seen;
    long lines_before;
    bool skipping; /* The rest of a line that was over the limit. */

    struct buffer undecoded;
    enum encoding encoding;
    bool encoding_known;
};

struct unit {
    const char *text; /* With no white space at its end. Lives until the next reader_fill. */
    size_t length;
    long line;     /* Where it starts, from 1. */
    bool too_long; /* Over RECORD_LINE_LIMIT; text is only its beginning. */
};

void reader_release(struct reader *reader);

/* Reads once from stdin; sets ended at the end of the input. */
bool reader_fill(struct reader *reader, struct error *error);

/* Takes the next unit that is not blank, or returns false if there is no whole one yet. */
bool reader_next(struct reader *reader, struct unit *unit);
