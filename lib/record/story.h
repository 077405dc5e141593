/* Records told in words, for a terminal. Everything that came from outside is made safe here. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"

#include <jansson.h>

/* {0} starts a story. */
struct story {
    bool brief;   /* Only each record's id and headline. */
    size_t width; /* At least 40; 0 is 80. */
    char day[16]; /* The date is printed only when it changes. */
};

void story_tell(struct story *story, const json_t *record, struct buffer *out);

/* Adds a line with the record's date, if that is new, and returns its time of day. */
struct time_text story_clock(struct story *story, const json_t *record, struct buffer *out);

/* Adds a record's headline and any further lines. This one text is raw, and not yet safe. */
void story_describe(const json_t *record, struct buffer *out);

/* Adds a step's argv as a person would type it. */
void story_add_command(struct buffer *out, const json_t *argv);
