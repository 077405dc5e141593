/*
 * Runs commands that can read what they are given and change nothing. Landlock rules the files;
 * seccomp closes what Landlock leaves open. A command enters the sandbox before it starts, or does
 * not start.
 */
#pragma once

#include "base/list.h"
#include "base/process.h"

struct sandbox {
    int ruleset;
    int landlock_version;
    struct list readable; /* The folders and files that were granted, links resolved. */
    struct buffer filter; /* The seccomp program. */
};

#define SANDBOX_NONE ((struct sandbox){.ruleset = -1})
#define AUTO_SANDBOX AUTO(sandbox_release) struct sandbox

void sandbox_release(struct sandbox *sandbox);

/*
 * Grants the system's usual folders and readable, less the hidden paths and the usual places of
 * keys. Fails with EX_UNAVAILABLE, naming what is missing, where the kernel cannot hold the line.
 */
bool sandbox_build(struct sandbox *sandbox, const struct list *readable, const struct list *hidden,
                   struct error *error);

void sandbox_run(const struct sandbox *sandbox, char *const *argv, int64_t timeout,
                 struct process_result *result);
