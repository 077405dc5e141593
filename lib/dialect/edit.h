/* The edits that may follow a path, as in {text:line} or {self:before "/rest/"}. */
#pragma once

#include "json/scan.h"

/* The text to edit is the end of a buffer, from start on, and is never empty. */
struct edit_subject {
    struct buffer *text;
    size_t start;
    const struct node *node; /* What it was made from. */
    const char *argument;
};

struct edit {
    const char *name;
    bool takes_argument;
    void (*apply)(const struct edit_subject *subject);
};

const struct edit *edit_find(const char *name, struct error *error);
