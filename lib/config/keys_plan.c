#include "config/keys.h"

const struct key_spec work_keys[] = {
    {0},
};

bool config_check_work(const struct config *config, struct error *error) {
    (void)config, (void)error;
    return true;
}
