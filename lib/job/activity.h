/*
 * What a run is doing, worked out from callbacks that arrive in any order. An activity is a JSON
 * object, empty at first, so that it can be stored as it is.
 */
#pragma once

#include "json/field.h"

/* Takes in a callback record. Each must be applied once. */
void activity_apply(json_t *activity, const json_t *callback);

/* "active", "idle", "waiting", "ended" or "died". */
const char *activity_state(const json_t *activity);

/* The oldest wait, with its "sequence" and perhaps a "tool"; NULL if there is none. Borrowed. */
const json_t *activity_wait(const json_t *activity);
