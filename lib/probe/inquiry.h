/* One investigation in progress: what it has seen, and the records that it ends in. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "sandbox/sandbox.h"

#include <jansson.h>

struct inquiry {
    struct ledger *ledger;
    const struct config *config;
    const struct sandbox *sandbox;
    const json_t *event;
    int64_t attempt;
    int64_t started_at;

    const char *outcome; /* done, failed or refused. */
    const char *runbook;
    struct list conclusions;
    json_t *observed;
    json_t *unknown;
    json_t *steps;
    int calls;
};

#define AUTO_INQUIRY AUTO(inquiry_release) struct inquiry

struct inquiry inquiry_start(struct ledger *ledger, const struct config *config,
                             const json_t *event, int64_t attempt);
void inquiry_release(struct inquiry *inquiry);

/* Ends it early, with that outcome and that conclusion. */
void inquiry_settle(struct inquiry *inquiry, const char *outcome, const char *format, ...)
    PRINTF_LIKE(3, 4);

/*
 * Stores and prints the call record of a command that ran, and cites its output as an observation.
 */
bool inquiry_record_call(struct inquiry *inquiry, const char *name, const char *shows,
                         const struct list *argv, const struct process_result *result,
                         struct error *error);

/* A new array: the report, and the proposal if there are steps. */
json_t *inquiry_results(const struct inquiry *inquiry);
