/* The tools that a model may call. Every request, run or refused, leaves a call record. */
#pragma once

#include "agent/role.h"
#include "guard/guard.h"
#include "mcp/mcp.h"
#include "probe/inquiry.h"

#define DELEGATE_TOOL "delegate"
#define REFUSED_AS_REPEAT "it has been made twice already"

struct toolbox {
    struct inquiry *inquiry;
    const struct policy *policy;
    const json_t *runbooks;
    struct mcp *mcp;
    const struct role *role; /* Whose tools these are; NULL has them all. */

    /* What came of this turn's delegations, each with its request; NULL if it may not delegate. */
    json_t *delegated;

    json_t *made; /* The calls of this conversation; with NULL, none counts as a repeat. */

    int64_t deadline; /* On clock_elapsed: no command runs past it. */
    int repeats;      /* How many calls were refused for having been made too often. */
};

/* The names of those that are built in, with spaces between. The caller frees it. */
char *tools_names(void);

/* A new array: each tool's name, description and schema. */
json_t *tools_offered(const struct toolbox *toolbox);

/*
 * Carries out a model's request, or, given a reason, only records that it was refused. Appends what
 * the model is to be told to results. Fails only if the ledger does.
 */
bool tools_answer(struct toolbox *toolbox, const json_t *request, const char *refusal,
                  json_t *results, struct error *error);
