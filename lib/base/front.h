/* The front matter of a Markdown file: as much of YAML as skills and roles are written in. */
#pragma once

#include "base/list.h"

/* A top-level key's value on one line, without its quotes; NULL if absent. The caller frees it. */
char *front_text(const char *markdown, const char *key);

/* Adds the items of "a, b", of "[a, b]" or of a block of "- a". Returns whether the key is there.
 */
bool front_list(const char *markdown, const char *key, struct list *items);

/* Adds the top-level keys. */
void front_keys(const char *markdown, struct list *keys);

/* What follows the front matter: all of the file, if it has none. */
const char *front_body(const char *markdown);
