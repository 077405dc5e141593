#include "mcp/mcp.h"

struct mcp *mcp_open(struct inquiry *inquiry) {
    (void)inquiry;
    return NULL;
}

void mcp_close(struct mcp **mcp) {
    *mcp = NULL;
}

void mcp_add_tools(const struct mcp *mcp, json_t *tools) {
    (void)mcp, (void)tools;
}

void mcp_call(struct mcp *mcp, const char *name, const json_t *input, int64_t timeout,
              struct process_result *result) {
    (void)mcp, (void)name, (void)input, (void)timeout;
    result->exit_status = EX_UNAVAILABLE;
}
