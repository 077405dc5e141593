/* Writes JSON straight into a buffer, for the paths too hot to build a tree first. */
#pragma once

#include "json/scan.h"

/* A quoted string. A byte that is not UTF-8 becomes U+FFFD; a NUL is kept, as \u0000. */
void emit_string(struct buffer *out, const char *text, size_t length);

/* The same, byte for byte as jansson would write it. */
void emit_tree_string(struct buffer *out, const char *text, size_t length);

/* "key":, after a comma unless it opens its object. The key must need no escaping. */
void emit_key(struct buffer *out, const char *key);

/* A member whose value is a string, or null for NULL. */
void emit_text(struct buffer *out, const char *key, const char *text);
void emit_integer(struct buffer *out, const char *key, int64_t number);

/* Exact bytes: as the string member key if they are UTF-8, else in base64 as key_base64. */
void emit_bytes(struct buffer *out, const char *key, const char *bytes, size_t length);

/* A value just as it was written, so it must come from a scan that was not loose. */
void emit_node(struct buffer *out, const struct node *node);
