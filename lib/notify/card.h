/*
 * The neutral card: what a person is told of a record, in no platform's markup. See hook-notify(1).
 */
#pragma once

#include <jansson.h>

/* A new card, or NULL if the record is nothing to tell people of. */
json_t *card_for(const json_t *record);
