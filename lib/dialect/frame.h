/* Finds where each document of a stream ends, whether it is a line, indented, or broken. */
#pragma once

#include "json/scan.h"

/* How far the search has come in a document that one scan could not settle. */
struct frame_progress {
    size_t at;
    size_t line_start;
    size_t second_line; /* Where its text starts, as far as is known; or 0. */
    size_t restart;     /* The first later line that could begin a document of its own, or 0. */
    size_t depth;
    char openers[SCAN_DEPTH_LIMIT];
    char last; /* Outside strings, and not white space. */
    bool in_string;
    bool escaped;
    bool broken;
};

/* {0} is ready for use. */
struct frame {
    struct scanner scanner;
    bool scanned; /* The scanner holds the piece that was just found. */
    struct frame_progress progress;
};

void frame_release(struct frame *frame);

/*
 * A framer (see reader.h). A piece is a document, what lies between two, or a line of other text.
 */
size_t frame_next(struct frame *frame, const char *bytes, size_t length, size_t seen, bool at_end);

/* Whether a piece is only what lies between documents. */
bool frame_is_gap(const char *piece, size_t length);

/* Scans the last piece, forgiving raw bytes in strings. Returns NULL, or what is wrong with it. */
const char *frame_scan(struct frame *frame, const char *piece, size_t length);

/* The same for any text. */
const char *frame_scan_text(struct scanner *scanner, const char *text, size_t length);
