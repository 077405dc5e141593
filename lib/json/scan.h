/*
 * Checks JSON and indexes it where it lies, without copying or decoding anything. This is how
 * streams are read; jansson (see field.h) is for the records that a program builds or studies.
 */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

enum { SCAN_DEPTH_LIMIT = 128 };

enum node_type {
    NODE_NULL,
    NODE_FALSE,
    NODE_TRUE,
    NODE_NUMBER,
    NODE_STRING,
    NODE_ARRAY,
    NODE_OBJECT
};

/* A value. Those inside it follow it in memory; an object's alternate between key and value. */
struct node {
    const char *text; /* As written; a string's lacks its quotes. Points into what was scanned. */
    uint32_t length;
    uint32_t span : 28; /* How many nodes it takes, with all that it contains. */
    uint32_t type : 3;
    uint32_t plain : 1; /* A string whose text is its value, and valid JSON as it stands. */
};

enum scan_result { SCAN_DONE, SCAN_INCOMPLETE, SCAN_INVALID, SCAN_TOO_DEEP };

/* {0} is ready for use. Scanning again reuses the memory, and ends the life of the nodes. */
struct scanner {
    struct node *nodes; /* The first is the root. */
    size_t count;
    size_t capacity;
    size_t used; /* Bytes read, with the white space after the value; or where the fault is. */
    bool loose;  /* Some string held a raw control character, or bytes that are not UTF-8. */
};

#define AUTO_SCANNER AUTO(scanner_release) struct scanner

void scanner_release(struct scanner *scanner);

/* Scans the first value in text. Whether to forgive scanner->loose is up to the caller. */
enum scan_result scan_value(struct scanner *scanner, const char *text, size_t length);

/* Scans text that must be one strictly valid value. Returns NULL, or what is wrong with it. */
const char *scan_whole(struct scanner *scanner, const char *text, size_t length);

/* The functions below take NULL for a value that is absent. */

static inline bool node_is(const struct node *node, enum node_type type) {
    return node != NULL && node->type == type;
}

/* Each item of an array, and each key of an object, whose value is key + 1. */
#define node_foreach(item, array)                                                                  \
    for (const struct node *item = node_is(array, NODE_ARRAY) ? (array) + 1 : NULL;                \
         (item) != NULL && (item) < (array) + (array)->span; (item) += (item)->span)
#define node_foreach_member(key, object)                                                           \
    for (const struct node *key = node_is(object, NODE_OBJECT) ? (object) + 1 : NULL;              \
         (key) != NULL && (key) < (object) + (object)->span; (key) += 1 + (key)[1].span)

/* A member's value. Of repeated keys the last counts, as it does for jq. */
const struct node *node_get(const struct node *object, const char *key);

/* Whether node is a string equal to text. */
bool node_equals(const struct node *node, const char *text);

/* Adds a string's exact bytes, NULs included, or any other value as it was written. */
void node_add_bytes(struct buffer *out, const struct node *node);

/* The same as a repaired UTF-8 string (see utf8_add_repaired), which the caller frees. */
char *node_text(const struct node *node);
