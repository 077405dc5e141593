/* One server, in either generation of the protocol. */
#pragma once

#include "mcp/link.h"

/* The caller sets the first group of its entry. It must not move. */
struct mcp_server {
    struct mcp_entry entry;
    struct mcp_link link;
    json_t *tools; /* As it described them. */
    bool open;
    bool stateless; /* The newer generation, which has no handshake. */
    int starts;
    int64_t requests;
};

/* Given its part of mcp.json, which may be NULL, reaches it and lists its tools. */
bool mcp_server_start(struct mcp_server *server, json_t *written, struct error *error);
void mcp_server_release(struct mcp_server *server);

/* NULL if it has no tool of that name. */
json_t *mcp_server_tool(const struct mcp_server *server, const char *name);

/* *result is a new reference. A server that ended, or had to be ended, is started again first. */
bool mcp_server_call(struct mcp_server *server, const json_t *tool, json_t *arguments,
                     int64_t timeout, json_t **result, struct error *error);
