/* One group's share of a run, and the kinds of work in it. Each kind adds to the group's result. */
#pragma once

#include "check/changes.h"
#include "check/commands.h"
#include "config/config.h"
#include "finding/result.h"

#define CHECK_TOOL "hook-check"

struct task {
    const struct config_section *group;
    struct selection selection;
    const struct config *user;
    const struct repository *repository;
    const struct linters *linters;
    const char *scratch;
    const char *folder;               /* Where its commands run. */
    const struct error *folder_fault; /* Why they cannot; or NULL. */
    int64_t deadline;                 /* On clock_elapsed. */
};

/*
 * Each leaves a skipped result alone if it has nothing to do, and fails if it could not do it all.
 * They are for a worker, whose folder and environment they may change.
 */
bool task_run_builtins(const struct task *task, struct check_result *result, struct error *error);
bool task_run_ignores(const struct task *task, struct check_result *result, struct error *error);
bool task_run_review(const struct task *task, struct check_result *result, struct error *error);
bool task_run_commands(const struct task *task, struct check_result *result, struct error *error);

/* Whether task_run_commands has anything to do. */
bool task_has_commands(const struct task *task);

/* Runs each task in a process of its own, all at once, and fills a zeroed result for each. */
void tasks_run(struct task *tasks, size_t count, struct check_result *results);
