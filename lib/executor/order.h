/* What the node asks of an executor, and the checks on it. Nothing in it is taken on trust. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/* All borrowed. */
struct order {
    const struct config *config;
    struct ledger *ledger;
    bool for_real; /* Otherwise it only asks whether the step would run when its turn came. */
    const json_t *proposal;
    size_t place;
    json_t *approvals; /* The one that lets it run, then any endorsement. */
    const json_t *vouchers;
};

/* The nonce of the approval that lets it run. */
const char *order_nonce(const struct order *order);

/* Each check fails with EX_NOPERM and the reason. These are in consent.c: the right people signed,
 */
bool consent_check(const struct order *order, struct error *error);

/* and not too long ago. */
bool consent_check_time(const struct order *order, struct error *error);

/* The rest are in sequence.c. */
bool sequence_prepare(struct ledger *ledger, struct error *error);

/* The step has not run here, its approval is not spent on anything else, and it is next. */
bool sequence_check(const struct order *order, struct error *error);

/* Whether the step before ended here a moment ago, so that the fix may go on past its expiry. */
bool sequence_is_unbroken(const struct order *order, bool *unbroken, struct error *error);

/* These write in the open batch. A step that has begun never runs again, whether it ends or not. */
bool sequence_begin(const struct order *order, struct error *error);
bool sequence_end(const struct order *order, bool succeeded, struct error *error);
