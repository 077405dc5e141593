/* The keys of [linter NAME]; see hookline-linters(5). What their values mean is in lib/finding. */
#include "config/keys.h"

/* A repository writes these too, so none may be of a type that reads a variable or a file. */
const struct key_spec linter_keys[] = {
    {.name = "like", .type = VALUE_TEXT},
    {.name = "flags", .type = VALUE_COMMAND},
    {.name = "verb", .type = VALUE_LIST},
    {.name = "other-verbs", .type = VALUE_LIST},
    {.name = "formats", .type = VALUE_LIST, .repeats = true},
    {.name = "asides", .type = VALUE_LIST, .repeats = true},
    {.name = "edits", .type = VALUE_LIST, .repeats = true},
    {.name = "edits-unless", .type = VALUE_LIST},
    {.name = "trouble", .type = VALUE_LIST},
    {.name = "format", .type = VALUE_CHOICE, .choices = "json lines"},
    {.name = "findings", .type = VALUE_TEXT, .repeats = true},
    {.name = "errors", .type = VALUE_TEXT},
    {.name = "pattern", .type = VALUE_TEXT, .repeats = true},
    {.name = "ignore", .type = VALUE_TEXT, .repeats = true},
    {.name = "tool", .type = VALUE_TEXT, .repeats = true},
    {.name = "file", .type = VALUE_TEXT, .repeats = true},
    {.name = "uri", .type = VALUE_TEXT, .repeats = true},
    {.name = "line", .type = VALUE_TEXT, .repeats = true},
    {.name = "column", .type = VALUE_TEXT, .repeats = true},
    {.name = "from-zero", .type = VALUE_LIST, .choices = "line column none"},
    {.name = "code", .type = VALUE_TEXT, .repeats = true},
    {.name = "level", .type = VALUE_TEXT, .repeats = true},
    {.name = "level.", .type = VALUE_LIST},
    {.name = "message", .type = VALUE_TEXT, .repeats = true},
    {.name = "advice", .type = VALUE_TEXT, .repeats = true},
    {.name = "advice.", .type = VALUE_TEXT},
    {0},
};
