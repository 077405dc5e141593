/* The files of /proc. A process may end at any moment, so one that is missing is no error. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* The first 8 KiB of a file, or "". The caller frees it. A NUL in it becomes a space. */
char *proc_read(const char *format, ...) PRINTF_LIKE(1, 2);

/* The number after the label that starts a line, or 0. */
int64_t proc_number(const char *text, const char *label);

/* The number that is word index of text, counting from 0; or 0. */
int64_t proc_word(const char *text, int index);

/* What follows the name in a stat file, starting with the state; or "". */
const char *proc_after_name(const char *stat);
