/* A command's output, made short: how it began, where it failed and how it ended. */
#pragma once

#include "base/buffer.h"
#include "secret/redact.h"

/*
 * Adds at most limit bytes (or 400), with no terminal escapes and with paths under folder made
 * relative. Whole lines go, and a note says how many. Output that fits loses none. Given a
 * redactor, each line is redacted before it is cut, which may add a little.
 */
void compress_output(struct buffer *out, const char *output, const char *folder, size_t limit,
                     struct redactor *redactor);

/* The one line that best says what failed; the last, if none stands out. The caller frees it. */
char *compress_failure(const char *output, const char *folder);

/* "[lessons] output-limit". */
size_t compress_limit(const struct config *config);

/* From stdin to stdout, with paths made relative to this folder. */
bool compress_input(const struct config *config, struct error *error);
