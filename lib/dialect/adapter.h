/* The filter that turns receipts and bare payloads into events. */
#pragma once

#include "dialect/dialect.h"
#include "dialect/event.h"

struct adapter_settings {
    const struct config *config;
    const struct dialects *dialects;

    /* The rest are about bare payloads alone: a receipt gives the same events under any options. */
    const char *source;
    const char *dialect; /* Must have passed dialect_check. Takes records for payloads too. */
    struct overrides overrides;
};

/* Runs over stdin, as loop_run does. */
bool adapter_run(const struct adapter_settings *settings, struct error *error);

/* Takes NAME=VALUE strings as the one payload, which must fit the dialect. stdin must be empty. */
bool adapter_run_variables(const struct adapter_settings *settings, char *const *variables,
                           struct error *error);
