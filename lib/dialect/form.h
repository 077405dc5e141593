/* Payloads that come as named fields, turned into JSON. */
#pragma once

#include "base/buffer.h"

/*
 * If text is a URL-encoded or multipart form, adds the JSON in its field "payload" or "data", or
 * else an object of its fields, and returns true. Unless the sender declared a form, text with a
 * space in it is not taken for one.
 */
bool form_to_json(struct buffer *out, const char *text, size_t length, bool declared);

/* Adds an object of NAME=VALUE strings, such as environ. */
void form_add_variables(struct buffer *out, char *const *variables);
