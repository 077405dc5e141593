#include "config/keys.h"

const struct key_spec mcp_keys[] = {
    {0},
};

bool config_check_mcp(const struct config *config, struct error *error) {
    (void)config, (void)error;
    return true;
}
