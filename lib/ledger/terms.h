/* Prose as a question for a full-text index, which left alone wants every word and no punctuation.
 */
#pragma once

#include "base/list.h"

/*
 * Adds the telling words of text, each once, until there are most. Each is in quotes, so that
 * nothing in them is the index's own syntax.
 */
void terms_gather(struct list *terms, const char *text, size_t most);
