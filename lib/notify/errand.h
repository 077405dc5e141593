/* What a person asks of the notifier. */
#pragma once

#include "notify/courier.h"

/* Sends a test card to the channels named, or to all. It touches no ledger. */
bool errand_test(struct courier *courier, char *const *channels, struct error *error);

/* In these, target is a channel's name, the beginning of a letter's id, or NULL for everything. */

/* Prints a record of the kind "letter" for each that waits or is dead. */
bool errand_list(struct courier *courier, const char *target, struct error *error);

/* Revives the dead, ends the waits, and serves their channels. */
bool errand_retry(struct courier *courier, const char *target, struct error *error);

/* Forgets the dead, and prints each. */
bool errand_drop(struct courier *courier, const char *target, struct error *error);
