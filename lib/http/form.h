/* A body of the type application/x-www-form-urlencoded. */
#pragma once

#include "base/buffer.h"

/* Adds the decoded value of the first field of that name. False if there is none. */
bool form_field(struct buffer *out, const char *body, const char *name);
