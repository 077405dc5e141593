/* The names that secrets go by. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether a name ends as a secret's does: "DB_PASSWORD" and "x-api-key", but not "tokens_used". */
bool secret_name_ends(const char *name, size_t length);

/* Whether a label, field or variable of this name holds a secret, whatever its value looks like. */
bool secret_name_is(const char *name);

/* Whether a member of a payload might hold one. This takes in far more, such as "headers". */
bool secret_name_may_be(const char *name, size_t length);
