/*
 * The neutral card: what a person is told of a record, in no platform's markup. See hook-notify(1).
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* A new card, or NULL if the record is nothing to tell people of. */
json_t *card_for(const json_t *record);

/* Whether its kind is among the words of a list such as "verdict recovery". */
bool card_is(const json_t *card, const char *kinds);

/* Whether it tells the outcome of something that a person did. Such a card never waits in a group.
 */
bool card_is_answer(const json_t *card);

/* Whether a card, or its record, is one role's own part of a report. */
bool card_is_finding(const json_t *card);
