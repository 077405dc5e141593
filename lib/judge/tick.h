/*
 * What the judge does because time has passed. Each event is stored in the commit that ends its
 * cause.
 */
#pragma once

#include "judge/judge.h"

/*
 * Does one thing that is due (an expiry, a settled flap, a hold that has ended), adding the lines
 * of the events that it raises. Call it until *more is false.
 */
bool tick_episodes(struct judge *judge, struct buffer *lines, bool *more, struct error *error);

/* Raises an alert while a section of the configuration is left out, and its recovery afterwards. */
bool tick_configuration(struct judge *judge, struct buffer *lines, struct error *error);

bool tick_heartbeats(struct judge *judge, struct buffer *lines, struct error *error);
