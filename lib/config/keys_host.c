#include "config/keys.h"

const struct key_spec host_keys[] = {
    {0},
};

bool config_check_host(const struct config *config, struct error *error) {
    (void)config, (void)error;
    return true;
}
