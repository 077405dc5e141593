/* The keys of an MCP server; see hookline-mcp(5). */
#include "config/keys.h"

#include "config/checks.h"

#include <string.h>

const struct key_spec mcp_keys[] = {
    {.name = "tools", .type = VALUE_LIST, .repeats = true},
    {.name = "env", .type = VALUE_SECRET, .repeats = true},
    {.name = "read", .type = VALUE_PATHS, .repeats = true},
    {.name = "user", .type = VALUE_TEXT},
    {.name = "groups", .type = VALUE_LIST, .repeats = true},
    {.name = "connect", .type = VALUE_LIST, .repeats = true},
    {.name = "socket", .type = VALUE_PATHS, .repeats = true},
    {.name = "dns", .type = VALUE_FLAG},
    {.name = "start-timeout", .type = VALUE_DURATION},
    {0},
};

static bool check_server(const struct config_section *section, struct error *error) {
    AUTO_LIST tools = {0};
    config_list(section, "tools", &tools);
    for (size_t i = 0; i < tools.count; i++) {
        if (strchr(tools.items[i], '*') != NULL) {
            error_set(error, EX_CONFIG,
                      "tools: name each tool, since a pattern would take in those that the server "
                      "gains later");
            return config_blame(section, "tools", error);
        }
    }
    return config_check_endpoints(section, error) &&
           config_check_positive(section, "start-timeout", error);
}

bool config_check_mcp(const struct config *config, struct error *error) {
    config_foreach (section, config, "mcp") {
        if (!check_server(section, error))
            return false;
    }
    return true;
}
