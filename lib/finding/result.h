/* What came of one check or group, and of a run of several. */
#pragma once

#include "finding/finding.h"

enum result_status {
    RESULT_PASSED,  /* It may still have findings, which did not fail it. */
    RESULT_FAILED,  /* It found something. */
    RESULT_BROKEN,  /* It could not run, ran out of time, or could not look at everything. */
    RESULT_SKIPPED, /* It had nothing to look at. */
};

/* {0} has passed. It owns everything in it. */
struct check_result {
    char *name;
    enum result_status status;
    int64_t duration;
    int exit_status;      /* Of its command, if it ran one. */
    json_t *findings;     /* An array of finding records, or NULL for none. */
    struct buffer output; /* What is to be shown as it came: any bytes. */
};

#define AUTO_CHECK_RESULT AUTO(result_release) struct check_result

void result_release(struct check_result *result);

/* Leaves the status alone. */
void result_add_finding(struct check_result *result, const struct finding *finding);

/* Moves the status on, from passed to failed to broken, and never back. */
void result_worsen(struct check_result *result, enum result_status status);

const char *result_status_name(enum result_status status);
bool result_is_bad(const struct check_result *result); /* Failed or broken. */

/* To carry a result from one process to another. The tree is a new reference. */
json_t *result_to_tree(const struct check_result *result);
bool result_from_tree(struct check_result *result, const json_t *tree);

/* All of it is borrowed. */
struct check_run {
    const char *name; /* The Git hook, or the verb. */
    const char *root; /* The folder, in the work tree, at which the findings' files start. */
    const struct check_result *results; /* In the order in which they are shown. */
    size_t count;
    int64_t duration;
};

/* Whether no result is bad. */
bool check_run_passed(const struct check_run *run);

/* A new reference to the run's "checkrun" record, which holds no findings, but counts them. */
json_t *check_run_record(const struct check_run *run);
