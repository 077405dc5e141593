#include "config/keys.h"

const struct key_spec memory_keys[] = {
    {0},
};

bool config_check_memory(const struct config *config, struct error *error) {
    (void)config, (void)error;
    return true;
}
