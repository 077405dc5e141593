/*
 * Runs commands that can read what they are given and change nothing, or on a work node only what
 * they are given to write. Landlock rules the files, seccomp closes what Landlock leaves open, and
 * a keeper outside answers for what neither can judge. A command enters the sandbox before it
 * starts, or does not start.
 */
#pragma once

#include "base/process.h"
#include "sandbox/identity.h"
#include "sandbox/openings.h"

/* What the operator asked for. Paths are absolute. */
struct sandbox_plan {
    struct list read;
    struct list write;   /* A work node's; each must be in read too. */
    struct list kept;    /* What must stay as it is, so that no write may overlap it. */
    struct list hidden;  /* Never readable. */
    struct list guarded; /* Readable only where read names them, or something in them. */
    struct list groups;
    struct list connect;
    struct list sockets;
    struct list environment; /* NAME=value */
    const char *user;        /* NULL is nobody. */
    bool dns;
    bool netlink;
    bool agent_cli; /* Some calls that those insist on are answered, though not carried out. */
    bool for_work;  /* A signed plan is being carried out. */
};

struct sandbox {
    int ruleset;
    int landlock_version;
    struct list readable; /* The folders and files that were granted, links resolved. */
    struct list writable;
    struct list named; /* Those that the operator listed, which root may clear a way to. */
    struct list hidden;
    struct list guarded;
    struct list environment;
    struct identity identity;
    struct openings openings;
    bool agent_cli;
    bool for_work;
    struct buffer filter; /* The seccomp program. */
};

/* For one command with all that it starts. */
enum {
    SANDBOX_MEMORY_MIB = 1024,
    SANDBOX_SCRATCH_MIB = 256,
    SANDBOX_PROCESSES = 256,
};

/* How a line begins that the keeper adds to a command's stderr. */
#define KEEPER_SAYS "sandbox: "

#define SANDBOX_NONE ((struct sandbox){.ruleset = -1})
#define AUTO_SANDBOX AUTO(sandbox_release) struct sandbox
#define AUTO_PLAN AUTO(sandbox_plan_release) struct sandbox_plan

void sandbox_release(struct sandbox *sandbox);
void sandbox_plan_release(struct sandbox_plan *plan);

/*
 * Grants the system's usual folders and the plan's, less what is hidden and the usual places of
 * keys. This and sandbox_try fail with EX_UNAVAILABLE, naming what is missing, where the kernel
 * cannot hold the line.
 */
bool sandbox_build(struct sandbox *sandbox, const struct sandbox_plan *plan, struct error *error);

/* Enters it once, to tell "this kernel has no sandbox" from "this command failed". */
bool sandbox_try(const struct sandbox *sandbox, struct error *error);

/* Fails with the step at which one of our own tests could not enter it. */
bool sandbox_blame(const struct process_result *result, struct error *error);

/* Takes back every opening. */
void sandbox_close_openings(struct sandbox *sandbox);

void sandbox_run(const struct sandbox *sandbox, char *const *argv, int64_t timeout,
                 struct process_result *result);

/* The same, for a command with its argv, timeout, input and pass_on set. */
void sandbox_run_process(const struct sandbox *sandbox, const struct process *command,
                         struct process_result *result);

/* Runs a function of ours where a command would be. It returns the exit status. */
void sandbox_call(const struct sandbox *sandbox, int (*function)(const void *argument),
                  const void *argument, struct process_result *result);
