/* The keys of [source NAME] and [recv]; see hook-recv(1). */
#include "config/keys.h"

#include "base/text.h"

const struct key_spec source_keys[] = {
    {.name = "dialect", .type = VALUE_TEXT},
    {.name = "auth", .type = VALUE_CHOICE, .choices = "bearer none"},
    {.name = "secret", .type = VALUE_SECRET, .repeats = true},
    {0},
};

const struct key_spec recv_keys[] = {
    {.name = "start", .type = VALUE_COMMAND},
    {0},
};

bool config_check_sources(const struct config *config, struct error *error) {
    config_foreach (source, config, "source") {
        if (text_is(source->name, "stdin")) {
            error_set(error, EX_CONFIG, "the source \"stdin\" is kept for bare payloads");
            return config_blame(source, "", error);
        }
    }
    return true;
}
