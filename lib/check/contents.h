/* What the files hold, one at a time, from git's store or from the disk. */
#pragma once

#include "check/changes.h"

enum { CONTENTS_LIMIT = 64 * 1024 * 1024 };

struct contents {
    const struct change *change;
    int64_t size;       /* As stored. */
    struct buffer text; /* Its first CONTENTS_LIMIT bytes, as UTF-8 with no byte order mark. */
    bool had_mark;
    bool is_binary;
    int fault; /* Why it could not be read, as an errno; or 0. */
};

bool contents_each(const struct selection *selection,
                   void (*visit)(const struct contents *contents, void *context), void *context,
                   struct error *error);

/* Sets the interpreter of each script that has no extension. */
bool contents_find_interpreters(struct changes *changes, struct error *error);
