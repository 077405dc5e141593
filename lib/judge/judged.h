/* Finished events, as the judge keeps and finds them. */
#pragma once

#include "judge/episode.h"
#include "record/record.h"

/* Prepares the episodes too. */
bool judged_prepare(struct ledger *ledger, struct error *error);

/*
 * Adds the line that an event got when it was judged, or nothing if it has not been. If it has been
 * pruned it is old news, and is held.
 */
bool judged_recall_event(struct ledger *ledger, const struct record *event, struct buffer *line,
                         struct error *error);

/* The event of that id as it was judged: a new reference, or NULL if it was not, or is pruned. */
bool judged_load(struct ledger *ledger, const char *id, json_t **event, struct error *error);

bool judged_keep(struct ledger *ledger, const char *id, const struct buffer *line,
                 struct error *error);

/* Calls visit with each open episode and the event whose verdict stands, until it fails. */
typedef bool episode_visitor(void *context, struct episode *episode, const json_t *firing,
                             struct error *error);
bool judged_each_open(struct ledger *ledger, episode_visitor *visit, void *context,
                      struct error *error);

/* Finds the episode that a person means by its id, or by the id of any record of it. */
bool judged_find_episode(struct ledger *ledger, const char *typed, struct episode *episode,
                         json_t **firing, struct error *error);
