/* The seccomp half of the sandbox: the system calls that a reader needs, and no others. */
#pragma once

#include "base/buffer.h"

/* What the filter may allow beyond the least. */
enum feature {
    FEATURE_SCOPED_SIGNALS = 1 << 0, /* Landlock keeps signals inside, so the keeper need not. */
    FEATURE_TCP = 1 << 1,
    FEATURE_UNIX = 1 << 2,
    FEATURE_DNS = 1 << 3,
    FEATURE_NETLINK = 1 << 4,
    FEATURE_AGENT_CLI = 1 << 5,
    FEATURE_WORK = 1 << 6,
};

bool seccomp_build(struct buffer *filter, unsigned features, struct error *error);

/*
 * Puts the calling process under the filter for good. *listener is where the calls that are
 * referred to the keeper arrive, or -1 if there can be none, and then they all fail. Sets errno on
 * failure.
 */
bool seccomp_enter(const struct buffer *filter, int *listener);
