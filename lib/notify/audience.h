/* An episode's audience: the channels that were sent its verdict, and its thread in each. */
#pragma once

#include "notify/outbox.h"

/* Each of these does nothing, and finds nothing, for the empty episode. */
bool audience_join(const struct outbox *outbox, const char *episode, const char *channel,
                   const char *topic, struct error *error);

/* Adds to addresses (see route.h) those that it lacks, of channels that are still configured. */
bool audience_add(const struct outbox *outbox, const char *episode, json_t *addresses,
                  struct error *error);

bool audience_set_thread(const struct outbox *outbox, const char *episode, const char *channel,
                         const char *message, struct error *error);
bool audience_find_thread(const struct outbox *outbox, const char *episode, const char *channel,
                          struct buffer *message, struct error *error);

/* Notes that the episode is over. Its audience is kept for a month more, for late questions. */
bool audience_end(const struct outbox *outbox, const char *episode, struct error *error);
bool audience_has_ended(const struct outbox *outbox, const char *episode, bool *ended,
                        struct error *error);
