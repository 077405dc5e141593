/* One run, while a worker has it in hand. */
#pragma once

#include "probe/runbook.h"
#include "run/case.h"
#include "run/work.h"

struct job {
    const struct worksite *site;
    struct run run;
    struct members members;
    json_t *earlier; /* The report that it follows. */
    struct runbook runbook;
    struct venue venue;
    char *instructions; /* These two are a signed plan's. */
    char *request;
    struct inquiry inquiry;
    int64_t time_limit;
    int64_t looked_at;
};

/* Fills in its inquiry: the posture, the runbook, then the model. Fails only if the ledger does. */
bool job_investigate(struct job *job, struct error *error);
