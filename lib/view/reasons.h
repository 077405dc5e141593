/* An answer of why.h, while it is put together. For lib/view alone. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

struct reasons {
    struct ledger *ledger;
    const struct config *config;
    const json_t *event;
    json_t *why;
};

struct step {
    const char *stage;
    const char *name;
    const char *result;
    const char *tone;
    const char *record; /* May be NULL or empty. */
};

void reasons_add(const struct reasons *reasons, struct step step, const char *format, ...)
    PRINTF_LIKE(3, 4);
void reasons_answer(const struct reasons *reasons, bool paged, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The event's arrival, its gates and its verdict; and the answer, if a gate held it. */
bool reasons_of_judge(const struct reasons *reasons, struct error *error);

/* For one that no gate held: its routes, groups and deliveries, and the answer. */
bool reasons_of_notifier(const struct reasons *reasons, struct error *error);
