/* The steps by which a command's process enters the sandbox. For lib/sandbox alone. */
#pragma once

#include "sandbox/keeper.h"
#include "sandbox/scratch.h"

/* See seccomp_enter for *listener. */
bool confine(const struct charge *charge, const struct scratch *scratch, int *listener);

/* Says on stderr which step failed, and errno's reason. Returns false, and keeps errno. */
bool confine_fail(const char *step);
