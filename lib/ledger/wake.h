/* Arrival starts work: whoever stores something for the feed starts the pipeline if none runs. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

/*
 * Call after the commit. Starts "[recv] start", detached and with no descriptor of ours, unless a
 * feed holds the run lock or one is on its way to it; either will see what was committed.
 * A failure loses nothing, since cron's sweep finds the work.
 */
bool wake_pipeline(struct ledger *ledger, const struct config *config, struct error *error);

/*
 * The same for a person's verb. Another user's pipeline could not read the secrets, so cron does
 * it.
 */
void wake_after_verb(struct ledger *ledger, const struct config *config);

/* For the feed, once it holds the run lock and before it reads: nobody is on the way any more. */
void wake_arrived(struct ledger *ledger);
