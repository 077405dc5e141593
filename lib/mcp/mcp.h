/* The tools of MCP servers, as far as the operator has listed them. */
#pragma once

#include "probe/inquiry.h"

struct mcp;

/*
 * Reads mcp.json and reaches its servers; NULL if there are none. What fails is noted in the
 * inquiry as unknown, and done without. The inquiry's redactor learns the servers' secrets.
 */
struct mcp *mcp_open(struct inquiry *inquiry);
void mcp_close(struct mcp **mcp);

/* Appends each tool's name (mcp__SERVER__TOOL), description and schema. mcp may be NULL. */
void mcp_add_tools(const struct mcp *mcp, json_t *tools);

/* Calls one of those. Whatever goes wrong is in the result, as for a command. */
void mcp_call(struct mcp *mcp, const char *name, const json_t *input, int64_t timeout,
              struct process_result *result);
