/* Runs an agent as a run: with a ticket, a receiver for its callbacks, and a start and an end. */
#pragma once

#include "config/config.h"

struct spawn {
    char *const *argv;
    const char *name;  /* NULL for that of the program. */
    const char *level; /* NULL for the usual ones. */
    const struct list *capture;
    const char *door;
    const struct config *config; /* NULL if it cannot be read; then fault says why. */
    struct error fault;
};

/* Returns the agent's exit status, or dies as it did. Nothing here keeps the agent from running. */
int spawn_run(const struct spawn *spawn);
