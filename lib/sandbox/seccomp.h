/* The seccomp half of the sandbox: the system calls that a reader needs, and no others. */
#pragma once

#include "base/buffer.h"

/* Sending signals is allowed only where Landlock keeps them inside the sandbox. */
bool seccomp_build(struct buffer *filter, bool allow_signals, struct error *error);

/* Puts the calling process under the filter for good. Sets errno on failure. */
bool seccomp_enter(const struct buffer *filter);
