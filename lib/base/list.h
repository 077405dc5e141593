/* A list of strings that it owns. {0} is empty; items ends in NULL, so it can serve as an argv. */
#pragma once

#include "base/memory.h"

struct list {
    char **items;
    size_t count;
};

#define AUTO_LIST AUTO(list_release) struct list

void list_release(struct list *list);
void list_add(struct list *list, const char *text);
void list_add_part(struct list *list, const char *text, size_t length);

/* Adds text itself, which the list will free. */
void list_adopt(struct list *list, char *text);

/* Adds each piece of text between the separator characters, trimmed, leaving out empty ones. */
void list_split(struct list *list, const char *text, const char *separators);

bool list_has(const struct list *list, const char *text);
void list_sort(struct list *list);

/* The caller frees the result. */
char *list_join(const struct list *list, const char *separator);
