/* A run of a repository's groups, from what git or a person asked for to what is shown. */
#pragma once

#include "config/config.h"

struct check_order {
    const struct config *user;
    const char *format; /* What --format gave, or NULL. */
    bool verbose;
    const struct list *groups; /* Those named; if none is, the hook's. */
    bool all;
    const char *since;
    char *const *operands; /* Ends in NULL. */
};

/* Both fail with EX_DATAERR and no message if a group did not pass. The operands are files. */
bool check_by_hand(const struct check_order *order, struct error *error);

/* The operands are the hook's name and what git gave it. */
bool check_as_hook(const struct check_order *order, struct error *error);
