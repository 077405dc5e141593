/* What a person signs: a few lines that bind a plan to a node and a time, then the plan itself. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

#define PLAN_NAMESPACE "hookline-plan"

enum { PLAN_TEXT_LIMIT = 64 * 1024, PLAN_FILE_LIMIT = 1024 * 1024 };

struct statement {
    char node[256];
    char nonce[65];
    int64_t expires;
    const char *text; /* Borrowed. */
};

/* Whether a node can be called that in a statement. */
bool statement_takes_name(const char *node);

/* The caller frees the result. */
char *statement_write(const struct statement *statement);

/* Takes only what statement_write gives, so that a signed text has one meaning. */
bool statement_read(const char *text, struct statement *statement);

/* Reads a plan, signed or not, into an empty buffer; from stdin if path is NULL or "-". */
bool plan_read_file(const char *path, struct buffer *contents, struct error *error);
