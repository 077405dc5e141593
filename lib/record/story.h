/* Records told in words, for a terminal. Everything that came from outside is made safe here. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* {0} starts a story. */
struct story {
    bool brief;   /* One line a record, with its id. */
    char day[16]; /* The date is printed only when it changes. */
};

void story_tell(struct story *story, const json_t *record, struct buffer *out);

/* Adds a step's argv as a person would type it. */
void story_add_command(struct buffer *out, const json_t *argv);
