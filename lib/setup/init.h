/* hook-ledger init: a first configuration, its keys, and the lines that start it all. */
#pragma once

#include "base/error.h"

/* Any of the strings may be NULL. See hookline-setup(7) for the defaults. */
struct init_order {
    const char *folder;
    const char *config_path;
    const char *user;
    const char *address; /* Of the door, as HOST:PORT. */
    bool as_text;
};

/* Changes nothing that exists, so it can be run again for the lines alone. */
bool init_run(const struct init_order *order, struct error *error);
