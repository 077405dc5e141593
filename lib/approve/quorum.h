/*
 * Where a rule demands two people, the first one's approval is stored as an endorsement, which runs
 * nothing. It counts for as long as its signature does, and is checked afresh when it is counted.
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/id.h"

#include <jansson.h>

/*
 * Given an approval whose signature is checked, returns holding the turn to write. If it is the
 * second that the rule demands, it gets the "endorsement" that came first; if it is the first, its
 * decision becomes "endorsed". Fails with EX_NOPERM if the same person has endorsed already.
 */
bool quorum_count(struct ledger *ledger, const struct config *config, const json_t *proposal,
                  json_t *approval, struct error *error);

/* Whether two approvals, whose signatures are checked, are surely those of different people. */
bool quorum_are_two(const struct config *config, const json_t *one, const json_t *other);

/* Stores an endorsement in the open batch. */
bool quorum_keep(struct ledger *ledger, const json_t *endorsement, struct error *error);

/* The id that the approval with that nonce has, if it became an endorsement. */
struct id quorum_endorsement_id(const char *proposal, const char *nonce);
