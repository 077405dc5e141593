/*
 * Where each proposal stands. A proposal has one decision, so it has at most one row here.
 *
 *   no row                     waiting for a person
 *   FIX_REJECTED               never run
 *   FIX_RUNNING, claim held    its steps are running; progress is synced before each one starts
 *   FIX_RUNNING, claim free    interrupted; the next tick records that, and it never runs again
 *   FIX_ENDED                  it has an execution record, and waits for the condition to end
 *   FIX_PROVISIONAL            the condition ended, and it waits for the quiet period to pass
 *   FIX_VERIFIED               it has its last verification record
 */
#pragma once

#include "base/list.h"
#include "ledger/ledger.h"

#include <jansson.h>

#define FIX_CLAIM "fix"

/* Stored by number, so only ever add to the end. */
enum fix_state {
    FIX_UNDECIDED,
    FIX_REJECTED,
    FIX_RUNNING,
    FIX_ENDED,
    FIX_VERIFIED,
    FIX_PROVISIONAL
};

struct fix {
    enum fix_state state;
    int64_t changed_at;
    json_t *steps; /* The progress of each. */
};

#define AUTO_FIX AUTO(fix_release) struct fix

void fix_release(struct fix *fix);

/* Prepares presses too, and the judge's episodes, which fixes are held against. */
bool fixes_prepare(struct ledger *ledger, struct error *error);

bool fix_load(struct ledger *ledger, const char *proposal, struct fix *fix, struct error *error);

/* Writes in the open batch. steps may be NULL once nothing needs them. */
bool fix_save(struct ledger *ledger, const char *proposal, enum fix_state state,
              const json_t *steps, struct error *error);

/* Adds the ids of the proposals whose fixes are running, ended or provisional. */
bool fixes_unsettled(struct ledger *ledger, struct list *proposals, struct error *error);

/* Fails with EX_NOPERM if an approval with that nonce has counted before. */
bool nonce_check_unused(struct ledger *ledger, const char *nonce, struct error *error);

/* Writes in the open batch. */
bool nonce_spend(struct ledger *ledger, const char *nonce, struct error *error);
