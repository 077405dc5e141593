/* "hook-approve plan": makes a plan, shows it and signs it. It needs no ledger or configuration. */
#pragma once

#include "base/error.h"

struct plan_order {
    const char
        *path; /* A person's text, or a report's or a proposal's JSON lines; NULL is stdin. */
    const char *node;
    const char *key;
    const char *life; /* A duration, or NULL. */
    bool yes;         /* Do not ask. */
};

/* Prints the signed plan on stdout, as one JSON line. */
bool plan_sign(const struct plan_order *order, struct error *error);
