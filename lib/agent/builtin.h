/* What each tool takes and does. Whether a request may run, and its record, are up to tools.c. */
#pragma once

#include "agent/tools.h"

/* One use of a tool. */
struct use {
    const struct toolbox *toolbox;
    const json_t *request;
    const json_t *input;
    struct process_result result;
    struct buffer refusal; /* Empty unless it was refused. */
};

void use_release(struct use *use);

/* What came of it, if it was a delegation of this turn; else NULL. */
const json_t *use_delegated(const struct use *use);

struct tool {
    const char *name;
    void (*use)(struct use *use);
    const char *description;
    struct parameter {
        const char *name;
        const char *type;
        bool required;
        const char *description;
    } parameters[3];
};

/* Stands for every tool of an MCP server. */
extern const struct tool tool_of_server;

/* NULL if none has that name. */
const struct tool *builtin_find(const char *name);

/* Whether it is the shell of a signed plan. */
bool builtin_may_write(const struct toolbox *toolbox, const struct tool *tool);

/* Appends the name, description and schema of each. */
void builtin_add_tools(const struct toolbox *toolbox, json_t *offered);
