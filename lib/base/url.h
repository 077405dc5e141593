/* Percent escapes and queries. A "+" stays a "+", since tokens in base64 are pasted as is. */
#pragma once

#include "base/buffer.h"

/* Adds text with its percent escapes decoded. A "%" that begins none stands for itself. */
void url_decode(struct buffer *out, const char *text, size_t length);

/* The same for a field of a form, the one place where a "+" is a space. */
void url_decode_field(struct buffer *out, const char *text, size_t length);

/* Adds text as the value of a parameter. */
void url_encode(struct buffer *out, const char *text);

/* Adds the decoded value of a query's first parameter of that name. False if it has none. */
bool url_parameter(struct buffer *out, const char *query, const char *name);

/* The same for a body of the type application/x-www-form-urlencoded. */
bool form_field(struct buffer *out, const char *body, const char *name);
