/* Full-text search: whether a record's values hold each of some words, in any case. */
#pragma once

#include "base/list.h"
#include "json/scan.h"

/* Adds the words of text, and its "quoted phrases", in the form that the next two expect. */
void sought_read(struct list *sought, const char *text);

/* A quick look at a line, ended by a NUL, which may say yes wrongly but never no. */
bool sought_may_be_in(const struct list *sought, const char *line);

bool sought_is_in(const struct list *sought, const struct node *root);
