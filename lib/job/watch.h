/* Runs a command as if we were not there, and keeps the end of what it prints. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

struct watched {
    int exit_status; /* As a shell would give it. */
    int64_t duration;
    struct buffer tail; /* Of stdout and stderr together. The caller releases it. */
};

/* Its input, output, environment and folder are ours, and a signal to end us is handed on to it. */
void watch_command(char *const *argv, struct watched *watched);
