/* The keys of an MCP server; see hookline-mcp(5). */
#include "config/keys.h"

#include "base/endpoint.h"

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
    AUTO_LIST endpoints = {0};
    config_list(section, "tools", &tools);
    config_list(section, "connect", &endpoints);
    for (size_t i = 0; i < tools.count; i++) {
        if (strchr(tools.items[i], '*') != NULL) {
            error_set(error, EX_CONFIG,
                      "tools: name each tool, since a pattern would take in those that the server "
                      "gains later");
            return config_blame(section, "tools", error);
        }
    }
    for (size_t i = 0; i < endpoints.count; i++) {
        if (!endpoint_check(endpoints.items[i], error))
            return config_blame(section, "connect", error);
    }
    if (config_duration(section, "start-timeout", 1) > 0)
        return true;
    error_set(error, EX_CONFIG, "start-timeout must be more than 0");
    return config_blame(section, "start-timeout", error);
}

bool config_check_mcp(const struct config *config, struct error *error) {
    config_foreach (section, config, "mcp") {
        if (!check_server(section, error))
            return false;
    }
    return true;
}
