/* Changes a file that people own, in one step, so that no reader sees half of it. */
#pragma once

#include "base/buffer.h"

/*
 * Replaces a file, or makes it and its folders. What is new takes its rights from its folder, and
 * from root its owner too, so that the pipeline's user can read it. Any failure is EX_CANTCREAT.
 */
bool file_replace(const char *path, const struct buffer *contents, struct error *error);
