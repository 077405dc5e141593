/* The rule route: the verdict that costs nothing and cannot fail. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/*
 * Whether an event is a matter of its own, which no model may hold: a task, or word of our own
 * fault.
 */
bool event_stands_alone(const json_t *event);

/*
 * A new verdict, which keeps the sender's level or raises it. It never lowers one, because words
 * alone miss most of what senders call critical. degraded says why no model was used, or is NULL.
 */
json_t *floor_verdict(const json_t *event, const char *degraded);
