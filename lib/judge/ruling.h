/* What people say of episodes: rulings and acks; and the episodes that deserve a ruling. */
#pragma once

#include "judge/episode.h"

bool rulings_prepare(struct ledger *ledger, struct error *error);

/*
 * Stores a ruling record, in the open batch, after setting its "regret". A later one replaces it.
 */
bool ruling_apply(struct ledger *ledger, json_t *ruling, const struct episode *episode,
                  const json_t *firing, struct error *error);

/* Stores an ack record, in the open batch. It lasts until the episode ends. */
bool ack_apply(struct ledger *ledger, const json_t *ack, struct error *error);

/* Adds the newest episodes on which judge and sender disagreed, and no person has ruled. */
bool rulings_wanted(struct ledger *ledger, int64_t most, struct list *episodes,
                    struct error *error);

/*
 * Appends the standing ruling of each episode: a person's, or else, if asked for, an inferred one.
 */
bool rulings_standing(struct ledger *ledger, bool with_inferred, json_t *rulings,
                      struct error *error);

/* A new record of the counts. Inferred rulings are counted apart, and are never regrets. */
bool rulings_tally(struct ledger *ledger, json_t **tally, struct error *error);
