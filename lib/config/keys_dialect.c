/* The keys of [dialect NAME]; see hook-adapt(1). */
#include "config/keys.h"

const struct key_spec dialect_keys[] = {
    {.name = "title", .type = VALUE_TEXT},
    {0},
};

bool config_check_dialects(const struct config *config, struct error *error) {
    (void)config;
    (void)error;
    return true;
}
