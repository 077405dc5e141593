/* The keys of [memory] and [lessons]; see hookline-memory(7) and hookline-lessons(7). */
#include "config/keys.h"

enum { MOST_PRECEDENTS = 20 };

const struct key_spec memory_keys[] = {
    {.name = "suggestions", .type = VALUE_NUMBER},
    {.name = "file-facts", .type = VALUE_FLAG},
    {.name = "precedents", .type = VALUE_NUMBER},
    {.name = "noise", .type = VALUE_CHOICE, .choices = "ruled inferred never"},
    {.name = "recheck", .type = VALUE_DURATION},
    {0},
};

const struct key_spec lessons_keys[] = {
    {.name = "most", .type = VALUE_NUMBER},
    {.name = "recurs", .type = VALUE_NUMBER},
    {.name = "compress", .type = VALUE_CHOICE, .choices = "failed all none"},
    {.name = "output-limit", .type = VALUE_NUMBER},
    {0},
};

bool config_check_memory(const struct config *config, struct error *error) {
    const struct config_section *memory = config_find(config, "memory", "");
    if (config_number(memory, "precedents", 0) <= MOST_PRECEDENTS)
        return true;
    error_set(error, EX_CONFIG, "precedents may be %d at most", MOST_PRECEDENTS);
    return config_blame(memory, "precedents", error);
}
