/* Mail that any server takes: ASCII alone, in short lines, each ended by newline. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

struct mime {
    struct buffer *out;
    const char *newline;
};

/* A header whose value is our own, and short between its spaces. */
void mime_header(const struct mime *mime, const char *name, const char *value);

/* A header of any UTF-8 text, followed by suffix, which is left as it is. */
void mime_text_header(const struct mime *mime, const char *name, const char *text,
                      const char *suffix);

void mime_date(const struct mime *mime, int64_t time);

/* The headers that describe a text, the blank line, and the text as quoted-printable. */
void mime_body(const struct mime *mime, const char *text);
