/*
 * Started as root, commands run as a user who may be unable to reach what the operator listed. This
 * clears the way, with mounts that only the command sees. Landlock still decides what is read.
 */
#pragma once

#include "sandbox/sandbox.h"

/*
 * For the command's own process, while it is still root. It does nothing where nothing is in the
 * way; whatever the kernel does not permit is left closed.
 */
void passage_clear(const struct sandbox *sandbox, char *const *argv);
