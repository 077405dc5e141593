/* What the call records of coding agents add up to. Take the spool in first. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

#define FRICTION_PERIOD (30 * DAY)

/*
 * Each appends "friction" records for the calls since a time, the most frequent first: a type
 * (refused or failed), count, sessions, providers, last_at, subject, detail and example.
 */
bool friction_refusals(struct ledger *ledger, int64_t since, json_t *ranked, struct error *error);

/* These also have the symptom, and the id and state of any lesson on it. Needs lessons_prepare. */
bool friction_failures(struct ledger *ledger, int64_t since, json_t *ranked, struct error *error);

/*
 * Takes in the spool, opens the ledger, and drafts a lesson for each failure that has recurred and
 * never had one. If there is no ledger and mode does not make one, leaves it NULL and succeeds.
 */
bool friction_catch_up(struct ledger **ledger, const struct config *config, enum ledger_mode mode,
                       struct error *error);
