/* The tools that a model may call. Every request, run or refused, leaves a call record. */
#pragma once

#include "guard/guard.h"
#include "mcp/mcp.h"
#include "probe/inquiry.h"

struct toolbox {
    struct inquiry *inquiry;
    const struct policy *policy;
    const json_t *runbooks;
    struct mcp *mcp;
    int64_t deadline; /* On clock_elapsed: no command runs past it. */
    int repeats;      /* How many calls were refused for having been made too often. */
};

/* A new array: each tool's name, description and schema. */
json_t *tools_offered(const struct toolbox *toolbox);

/*
 * Carries out a model's request, or, given a reason, only records that it was refused. Appends what
 * the model is to be told to results. Fails only if the ledger does.
 */
bool tools_answer(struct toolbox *toolbox, const json_t *request, const char *refusal,
                  json_t *results, struct error *error);
