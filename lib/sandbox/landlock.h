/* The Landlock half of the sandbox: which files can be read, and which written. */
#pragma once

#include "sandbox/sandbox.h"

/* From this version of the ABI on, the kernel keeps a sandbox's signals inside it. */
enum { LANDLOCK_SCOPES_SIGNALS = 6 };

/*
 * Sets the sandbox's ruleset and landlock_version, which $HOOK_LANDLOCK_ABI may lower. Paths that
 * are absent are passed over.
 */
bool landlock_build(struct sandbox *sandbox, struct error *error);

/*
 * Adds a folder that is about to be removed, to read or to write too. The rule ends with the
 * folder.
 */
bool landlock_lend(const struct sandbox *sandbox, int folder, bool writable);

/* Puts the calling process under the ruleset for good. Sets errno on failure. */
bool landlock_enter(int ruleset);
