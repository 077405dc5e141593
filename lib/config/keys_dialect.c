/*
 * The keys of [dialect NAME]; see hookline-dialects(5). What their values mean is in lib/dialect.
 */
#include "config/keys.h"

const struct key_spec dialect_keys[] = {
    {.name = "like", .type = VALUE_TEXT},
    {.name = "when", .type = VALUE_TEXT, .repeats = true},
    {.name = "format", .type = VALUE_CHOICE, .choices = "json text any"},
    {.name = "key-prefix", .type = VALUE_TEXT},
    {.name = "alerts", .type = VALUE_TEXT},
    {.name = "ignore", .type = VALUE_TEXT, .repeats = true},
    {.name = "notice", .type = VALUE_TEXT},
    {.name = "resolved", .type = VALUE_TEXT, .repeats = true},
    {.name = "title", .type = VALUE_TEXT, .repeats = true},
    {.name = "body", .type = VALUE_TEXT, .repeats = true},
    {.name = "rule", .type = VALUE_TEXT, .repeats = true},
    {.name = "url", .type = VALUE_TEXT, .repeats = true},
    {.name = "started", .type = VALUE_TEXT, .repeats = true},
    {.name = "ended", .type = VALUE_TEXT, .repeats = true},
    {.name = "level", .type = VALUE_TEXT, .repeats = true},
    {.name = "level.", .type = VALUE_TEXT},
    {.name = "labels", .type = VALUE_TEXT, .repeats = true},
    {.name = "label.", .type = VALUE_TEXT},
    {.name = "fingerprint", .type = VALUE_TEXT, .repeats = true},
    {.name = "fingerprint-labels", .type = VALUE_FLAG},
    {.name = "task", .type = VALUE_FLAG},
    {.name = "recovers", .type = VALUE_FLAG},
    {.name = "reopens", .type = VALUE_FLAG},
    {0},
};

bool config_check_dialects(const struct config *config, struct error *error) {
    config_foreach (dialect, config, "dialect") {
        if (config_text(dialect, "title", NULL) == NULL &&
            config_text(dialect, "like", NULL) == NULL &&
            config_text(dialect, "ignore", NULL) == NULL) {
            error_set(error, EX_CONFIG, "a dialect needs \"title\", \"like\" or \"ignore\"");
            return config_blame(dialect, "", error);
        }
    }
    return true;
}
