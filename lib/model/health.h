/*
 * What has been learned of a model's server. It is in the ledger, since pipelines are short-lived.
 */
#pragma once

#include "ledger/ledger.h"
#include "model/model.h"

enum { FAILURES_TO_OPEN = 3 };

#define BREAKER_REST MINUTE

struct health {
    int64_t failures;      /* In a row. */
    int64_t resting_until; /* The breaker: no call is made before this. */
    struct error cause;    /* The last failure. */
    struct manner manner;
    int64_t adapted_at;
};

bool health_prepare(struct ledger *ledger, struct error *error);

/* Takes the turn to write. Any change to the [model] section starts afresh. */
bool health_load(struct ledger *ledger, const struct model *model, struct health *health,
                 struct error *error);
bool health_save(struct ledger *ledger, const struct model *model, const struct health *health,
                 struct error *error);

/* As health_load, for one who only looks, and so takes no turn. */
bool health_peek(struct ledger *ledger, const struct model *model, struct health *health,
                 struct error *error);
