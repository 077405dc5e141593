/*
 * The node's side of hookline-executor(7). A step for another host goes to the executor there by
 * SSH, and one whose rule names a user goes to the executor here by sudo.
 */
#pragma once

#include "config/config.h"

#include <jansson.h>

enum { EXECUTOR_PROTOCOL = 1 };

/* One fix, as its executors are told of it. */
struct commission {
    const struct config *config;
    const json_t *proposal;
    json_t *approvals; /* The one that lets it run, then any endorsement. */
    json_t *vouchers;  /* One for each step that has succeeded. */
    json_t *timeouts;  /* What each step's executor said that it may take. */
};

#define AUTO_COMMISSION AUTO(commission_release) struct commission

/* endorsement may be NULL. */
struct commission commission_new(const struct config *config, const json_t *proposal,
                                 json_t *approval, json_t *endorsement);
void commission_release(struct commission *commission);

bool delegate_is_needed(const struct config *config, const json_t *step);

/*
 * Asks each step's executor whether it would run it, so that a fix is not begun only to be refused
 * half way. This uses nothing up. At the first no, it marks that step and returns false.
 */
bool delegate_ask_ahead(struct commission *commission, json_t *steps);

/* Has the step at a place run, and sets its state: ran, refused or unknown. */
void delegate_run(struct commission *commission, size_t place, json_t *step);
