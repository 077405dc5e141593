/* "hook-guard mcp": policy checks, lessons and case search for an agent. It changes nothing. */
#pragma once

#include "config/config.h"

#include <jansson.h>

/* Answers JSON-RPC on stdin until it ends, in either generation of the protocol. */
bool mcp_serve(const struct config *config, struct error *error);

/* The tools as tools/list describes them, as a new reference. */
json_t *mcp_tools_describe(void);

/* The result of tools/call, which may tell of a failure; NULL if there is no such tool. */
json_t *mcp_tools_call(const struct config *config, const char *name, const json_t *arguments);
