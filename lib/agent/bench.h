/* What all the agents of one run share: the guard, the servers, the limits and the purse. */
#pragma once

#include "agent/brief.h"
#include "agent/limits.h"
#include "agent/role.h"
#include "mcp/mcp.h"

struct bench {
    struct inquiry *inquiry;
    const struct assignment *assignment;
    struct policy *policy;
    struct mcp *mcp;
    struct roles roles;
    struct limits limits;
    double spent;
    size_t asking;   /* How many model calls are under way, */
    double reserved; /* and the most that they could cost. */
};

#define AUTO_BENCH AUTO(bench_release) struct bench

/* Returns false, with the inquiry settled as refused, if no model may be given a shell. */
bool bench_open(struct bench *bench, struct inquiry *inquiry, const struct assignment *assignment);
void bench_release(struct bench *bench);

/* The [model] that "[probe] model" names, or NULL. */
const struct config_section *agent_model(const struct config *config);

/* Notes, among the report's digests, that a role steered the run. memory may be NULL. */
void bench_note_role(const struct bench *bench, const struct role *role, const char *memory);
