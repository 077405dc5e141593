/* A person's change to what steers runs: the file is replaced whole, and a record says who. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

struct reviser {
    struct ledger *ledger;
    const struct config *config;
    const char *actor;
    const json_t *press; /* NULL if the person used a verb. */
    json_t *records;     /* An array that gets each "revision" record. */
};

/* Stores the record in the open batch. about gives its digest, text, report, episode and role. */
bool revision_record(const struct reviser *reviser, const char *action, const char *target,
                     const json_t *about, struct error *error);

/* Whether a name can be that of a role or a runbook: one harmless part of a path. */
bool revision_name_is_fit(const char *name);
