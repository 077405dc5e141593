/*
 * What the targets share. Each is one file that defines fuzz_try, beside a file of seeds. It is
 * linked with libFuzzer by ./run, and with replay.c by ../fuzz.bats.
 */
#pragma once

#include "base/text.h"
#include "config/config.h"
#include "json/field.h"

/* A target that reads two texts takes them from either side of the first NUL. */
struct input {
    const char *bytes; /* With nothing after them, so that reading too far is caught. */
    size_t length;
    const char *first;
    const char *second; /* "" if there is no NUL. */
};

/* Aborts if the input shows a fault. */
void fuzz_try(const struct input *input);

/* libFuzzer's names. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#define require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
#define require_same(one, other) fuzz_compare(__FILE__, __LINE__, one, other)

_Noreturn void fuzz_fail(const char *file, int line, const char *claim);
void fuzz_compare(const char *file, int line, const char *one, const char *other);

/* The size of the next piece, when input that has come as far as at arrives in 48 at most. */
size_t fuzz_piece(const struct input *input, size_t at);

/* Whether text is UTF-8 with no control character but those that are allowed. */
bool fuzz_is_printable(const char *text, const char *allowed);

/* Whether a message begins "PATH:LINE: ", with a line that text has. */
bool fuzz_blames_line(const char *message, const char *path, const char *text);

/* The text with CRLF for each LF; NULL if it has a CR already. The caller frees it. */
char *fuzz_with_crlf(const char *text);

/* Adds all that was parsed, for comparing two readings. */
void fuzz_describe_config(struct buffer *out, const struct config *config);

/* Parses a target's own configuration, which must not move afterwards. */
void fuzz_configure(struct config *config, const char *text);

/* Costly regular expressions fail to compile, unless a target that takes none as input sets this.
 */
extern bool fuzz_trusts_patterns;
