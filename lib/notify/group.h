/*
 * Groups: on a channel, the cards of one topic share an allowance of five messages in any ten
 * minutes. The same log of messages keeps the channel's own pace.
 */
#pragma once

#include "notify/round.h"

/* The topic of what went stale in an outage. */
#define STALE_TOPIC "stale"

/* Whether a waiting letter may go as a message of its own, now. */
bool group_admits(const struct round *round, const struct letter *letter, bool *admitted,
                  struct error *error);

bool group_fold(const struct round *round, const struct letter *letter, const char *topic,
                struct error *error);

/* Steps to the next folded letter of a topic, in the order queued. */
bool group_step(const struct round *round, const char *topic, struct letter *letter,
                struct error *error);

/* Finds the first letter of a group whose digest is due, or none. */
bool group_find_due(const struct round *round, struct letter *first, struct error *error);

/* When the last of a topic's folded letters was queued. */
bool group_newest(const struct round *round, const char *topic, int64_t *queued_at,
                  struct error *error);

/* Logs a request. It counts against the topic's allowance, unless that is empty. */
bool group_note(const struct round *round, const json_t *card, const char *topic,
                struct error *error);

/* How long the channel's pace makes the next request wait; 0 if not at all. */
bool pace_wait(const struct round *round, int64_t *wait, struct error *error);
