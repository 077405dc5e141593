/* The keys of fixes and of those who approve them; see hook-approve(1). */
#include "config/keys.h"

const struct key_spec fix_keys[] = {
    {.name = "allow", .type = VALUE_COMMAND, .repeats = true, .required = true},
    {.name = "timeout", .type = VALUE_DURATION},
    {0},
};

const struct key_spec approve_keys[] = {
    {.name = "signers", .type = VALUE_PATH},
    {.name = "wait", .type = VALUE_DURATION},
    {0},
};

const struct key_spec approver_keys[] = {
    {0},
};

bool config_check_approve(const struct config *config, struct error *error) {
    (void)config;
    (void)error;
    return true;
}
