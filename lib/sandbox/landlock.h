/* The Landlock half of the sandbox: which files can be read, and that none can be written. */
#pragma once

#include "base/list.h"

/* From this version of the ABI on, the kernel keeps a sandbox's signals inside it. */
enum { LANDLOCK_SCOPES_SIGNALS = 6 };

/*
 * Returns a ruleset, or -1. Paths are absolute, with links resolved; absent ones are passed over.
 */
int landlock_build(const struct list *readable, const struct list *hidden, int *version,
                   struct error *error);

/* Puts the calling process under the ruleset for good. Sets errno on failure. */
bool landlock_enter(int ruleset);
