#include "config/keys.h"

const struct key_spec engine_keys[] = {
    {0},
};

bool config_check_engine(const struct config *config, struct error *error) {
    (void)config, (void)error;
    return true;
}
