/* Who commands run as: whoever started us, unless that was root. */
#pragma once

#include "base/list.h"

#include <sys/stat.h>
#include <sys/types.h>

struct identity {
    bool switched; /* We are root, and commands are not. */
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    size_t group_count;
    char *name;
};

void identity_release(struct identity *identity);

/* The user (NULL is nobody) and the further groups count only if we are root. */
bool identity_choose(struct identity *identity, const char *user, const struct list *groups,
                     struct error *error);

/*
 * The rest are for a child process: they clear its parent-death signal. They set errno on failure.
 */

/* Takes on its groups, and meets files as it would, until identity_put_down. */
bool identity_borrow(const struct identity *identity);
void identity_put_down(const struct identity *identity);

/* Becomes it for good, with no capabilities and no way to gain any. */
bool identity_assume(const struct identity *identity);
