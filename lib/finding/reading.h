/* From what a linter printed to findings. */
#pragma once

#include "base/process.h"
#include "finding/linter.h"
#include "finding/result.h"

struct reading {
    const struct linter *linter; /* NULL for a command whose output has no known form. */
    const char *tool;            /* For the findings of a format that names none. */
    const char *folder;          /* Where it ran; absolute. NULL is the same as root. */
    const char *root;            /* Files within it are named from it; absolute. */
};

/* For process.pass_on: without it, process_run keeps only the two ends of a long output. */
void reading_keep_all(int descriptor, struct buffer *printed, bool last);

/*
 * Adds to a result the findings, the time, and whatever was printed that the findings do not
 * cover, and worsens its status as the command's end demands. A command that failed is never
 * passed. Call it once for each command, if the files took several.
 */
void reading_take(const struct reading *reading, const struct process_result *ended,
                  struct check_result *result);
