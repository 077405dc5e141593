/* Roles: the agents/NAME.md files, each a model with its own instructions, turns, tools and memory.
 */
#pragma once

#include "base/digest.h"
#include "config/config.h"

#define TEAM_ROLES "triage investigator reviewer remediator"

struct role {
    char *name;
    char *description;
    char *instructions;
    char *path;                         /* The user's file if there is one, else the shipped. */
    const struct config_section *model; /* NULL is "[probe] model". */
    int64_t turns;                      /* 0 is "[probe] turns". */
    bool picks_tools;                   /* Otherwise it has all of them. */
    struct list tools;
    size_t memory_limit;
    struct digest_text digest;
};

struct roles {
    struct role *items;
    size_t count;
};

#define AUTO_ROLES AUTO(roles_release) struct roles

void roles_release(struct roles *roles);

/*
 * Reads them afresh. A user's file for one of the team changes only what it sets. One that is
 * broken is done without, and a line about it is added to faults.
 */
void roles_load(struct roles *roles, const struct config *config, struct list *faults);

const struct role *roles_find(const struct roles *roles, const char *name);

/* The team's roles have their places in a run; the others are for the investigator to call on. */
bool role_is_of_team(const struct role *role);

/* A NULL role has every tool. */
bool role_has_tool(const struct role *role, const char *tool);
