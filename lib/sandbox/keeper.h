/*
 * Each command has a keeper: a process outside the sandbox, as the same user, that makes its
 * scratch folder, answers the calls that seccomp refers, watches its limits, and clears up after
 * it. The keeper has a session of its own, and so outlives a hook-probe that is killed.
 */
#pragma once

#include "sandbox/sandbox.h"
#include "sandbox/scratch.h"

struct charge {
    const struct sandbox *sandbox;
    pid_t owner; /* The process that waits for the result. */
    char *const *argv;
    int64_t timeout;
    int (*function)(const void *argument); /* Run in place of argv, unless NULL. */
    const void *argument;
};

/*
 * The "prepare" of an isolated process, given a charge. That process becomes the keeper, and exits
 * as the command does; the one that returns is its child, in the sandbox.
 */
bool keeper_start(const void *charge);

/* Makes one that the identity owns, in a child process; or says on stderr why not. */
bool keeper_make_scratch(const struct identity *identity, struct scratch *scratch);

/* Its "dismiss". */
void keeper_dismiss(pid_t keeper);
