/* The way to one server, which carries JSON-RPC messages. Each transport is one file. */
#pragma once

#include "client/client.h"
#include "mcp/entry.h"
#include "sandbox/resident.h"

enum { MCP_MESSAGE_MIB = 4, MCP_ANSWER_MIB = 16, MCP_POLL = 50 };

/* What kind of failure it was, as the status of an error. */
enum {
    MCP_SILENT = EX_TEMPFAIL,  /* The deadline passed, or we were asked to stop. */
    MCP_GONE = EX_UNAVAILABLE, /* It ended, or cannot be reached. */
    MCP_REFUSED = EX_PROTOCOL, /* It answered, with an error. */
    MCP_EXPIRED = EX_NOUSER,   /* It has forgotten our session. */
    MCP_UNRULY = EX_DATAERR,   /* It passed a limit. */
};

struct mcp_link {
    const struct mcp_transport *transport;
    const struct mcp_entry *entry;
    int64_t deadline;      /* On clock_elapsed. */
    size_t received;       /* Bytes since the last request. */
    const char *version;   /* Of the protocol, once it is known. */
    struct buffer arrived; /* And not yet taken. */

    struct sandbox sandbox;
    struct resident resident;
    struct buffer unsent;

    struct client client;
    struct reply reply;
    char *session;
    int status;
};

struct mcp_transport {
    const char *name;
    bool (*open)(struct mcp_link *link, struct error *error);

    /* Closing twice is harmless, and it may be opened again. */
    void (*close)(struct mcp_link *link);

    /* headers, which may be NULL, are for HTTP. */
    void (*send)(struct mcp_link *link, const json_t *message, const struct list *headers);

    /* Gives the next message, or waits a moment for one and leaves text empty. */
    bool (*receive)(struct mcp_link *link, struct buffer *text, struct error *error);
};

extern const struct mcp_transport mcp_stdio;
extern const struct mcp_transport mcp_http;
