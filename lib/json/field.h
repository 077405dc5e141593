/* jansson trees: to and from text, and their fields, in ways that outside text cannot break. */
#pragma once

#include "base/list.h"
#include "json/scan.h"

#include <jansson.h>

/* Makes jansson's allocations ones that cannot fail. */
void tree_start(void);

/* These return a new reference. Strings are repaired; an integer past 64 bits becomes a string. */
json_t *tree_from_node(const struct node *node);
json_t *tree_parse(const char *text);  /* NULL if it is not JSON. */
json_t *tree_string(const char *text); /* JSON's null for NULL. */
json_t *tree_bytes(const char *bytes, size_t length);
json_t *tree_from_list(const struct list *list);

/* Adds the strings of an array to list. Returns false if it is anything else. */
bool tree_to_list(const json_t *array, struct list *list);

/* Adds compact JSON, with keys in the order they were set. */
void tree_write(struct buffer *out, const json_t *tree);

/* The same as a string, which the caller frees. */
char *tree_text(const json_t *tree);

/* How long that string would be; 0 for NULL. */
size_t tree_size(const json_t *tree);

/* Compact JSON as a line on stdout, for a verb's answer. */
void tree_print(const json_t *tree);

/* A string member, or "" if there is none: never NULL. */
const char *field_text(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);
int64_t field_integer(const json_t *object, const char *key);

void field_set_text(json_t *object, const char *key, const char *text);
void field_set_integer(json_t *object, const char *key, int64_t number);

/* Sets nothing if text is NULL or empty. */
void field_set_if_given(json_t *object, const char *key, const char *text);

/* Shares a member of from with object, if from has it. */
void field_copy(json_t *object, const json_t *from, const char *key);

/* Appends a formatted string to an array. */
void tree_append(json_t *array, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sorts an array in place, and not stably. compare is qsort's: it gets two of json_t *const *. */
void tree_sort(json_t *array, int (*compare)(const void *, const void *));
