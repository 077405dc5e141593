/* An event's labels, gathered from all the shapes in which senders keep tags. */
#pragma once

#include "json/scan.h"

/* {0} is empty. */
struct labels {
    struct buffer text; /* Each name and each value, ended by a NUL. */
    struct label *items;
    size_t count;
    size_t capacity;
};

void labels_release(struct labels *labels);
void labels_clear(struct labels *labels);

/* Of labels with one name, the last counts. */
void labels_set(struct labels *labels, const char *name, const char *value);

/*
 * Takes an object; or a list of [name, value], of {name, value} or of tags; or a string of tags
 * with commas or spaces between. A tag is name:value, name=value, or a word, whose value is "true".
 */
void labels_gather(struct labels *labels, const struct node *node);

/* Puts them in order of name, one of each. The two below need this done. */
void labels_settle(struct labels *labels);

void labels_emit(struct buffer *out, const struct labels *labels);

/* Adds bytes that stand for the labels, leaving out those that hold a level. */
void labels_add_identity(struct buffer *out, const struct labels *labels);
