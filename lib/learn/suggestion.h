/*
 * Lines that runs have suggested for a memory. They live in the ledger, which is all that the
 * pipeline's user need be able to write; only a person's acceptance puts one in a file.
 *
 *   waiting    told to no run
 *   filed      a plain fact (see fact.h), told to runs as unverified until it lapses
 *   accepted   in the file
 *   dropped    never offered again
 */
#pragma once

#include "learn/revision.h"

bool suggestions_prepare(struct ledger *ledger, struct error *error);

/* How many may wait at once. */
int64_t suggestions_room(const struct config *config);

/*
 * Takes, in the open batch, a "suggestion" record that has text, role, state, report and episode.
 * It is stored, and *taken set, only if it is new and there is room.
 */
bool suggestion_offer(struct ledger *ledger, const struct config *config, json_t *suggestion,
                      bool *taken, struct error *error);

/*
 * Appends those that are waiting or filed, oldest first, each with its target (what a person
 * types), its digest, and how many times it has been suggested.
 */
bool suggestions_list(struct ledger *ledger, json_t *suggestions, struct error *error);

/* Adds the texts of a role's filed facts; "" is the investigator. */
bool suggestions_filed(struct ledger *ledger, const char *role, struct list *facts,
                       struct error *error);

/*
 * Each acts in the open batch. digest is what the person saw, or NULL. They fail with EX_NOINPUT,
 * EX_DATAERR or EX_CANTCREAT before they have written anything.
 */
bool suggestion_accept(const struct reviser *reviser, const char *target, const char *digest,
                       struct error *error);
bool suggestion_drop(const struct reviser *reviser, const char *target, const char *digest,
                     struct error *error);
