/* The keys of the investigator; see hook-probe(1) and hookline-sandbox(7). */
#include "config/keys.h"

const struct key_spec probe_keys[] = {
    {.name = "model", .type = VALUE_TEXT},
    {.name = "levels", .type = VALUE_LIST, .choices = "critical high medium low info none"},
    {.name = "read", .type = VALUE_PATHS, .repeats = true},
    {.name = "command-timeout", .type = VALUE_DURATION},
    {.name = "turns", .type = VALUE_NUMBER},
    {.name = "deadline", .type = VALUE_DURATION},
    {.name = "usd", .type = VALUE_AMOUNT},
    {.name = "output-limit", .type = VALUE_NUMBER},
    {.name = "max-tokens", .type = VALUE_NUMBER},
    {.name = "parallel", .type = VALUE_NUMBER},
    {.name = "case-by", .type = VALUE_LIST},
    {.name = "case-window", .type = VALUE_DURATION},
    {0},
};

const struct key_spec posture_keys[] = {
    {0},
};

bool config_check_probe(const struct config *config, struct error *error) {
    static const char *const positive[] = {"turns", "deadline", "output-limit", "max-tokens",
                                           "parallel"};
    const struct config_section *probe = config_find(config, "probe", "");
    for (size_t i = 0; i < COUNT(positive); i++) {
        if (config_number(probe, positive[i], 1) == 0) {
            error_set(error, EX_CONFIG, "%s must be more than 0", positive[i]);
            return config_blame(probe, positive[i], error);
        }
    }
    return true;
}
