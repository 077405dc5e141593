/* The figures of "hook-ledger stats". See board.h for what all of lib/view has in common. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/*
 * For the period of that length, in whole hours, which ends with the present hour.
 *
 * {kind: "stats", id, at, and the members of a PERIOD,
 *  previous: the PERIOD before it,
 *  noisiest: [{rule, alerts, episodes, pages, previous_pages}], ten at most, by pages,
 *  days: [{day: "2026-12-25", alerts, pages, interruptions, spent: MONEY}]: the UTC days of both
 *        periods, oldest first, 90 at most}
 *
 * PERIOD is
 * {from, to, alerts (firings), episodes, pages (firings that no gate held),
 *  interruptions (messages sent), interruptions_per_episode (null with no episode),
 *  verdicts: {recovery, reuse, rule-reuse, ai, rule}, held: {GATE: count},
 *  spent: MONEY, spent_by: {judge, probe...: MONEY},
 *  saved: MONEY, whose calls are the verdicts that were reused, each at what it first cost,
 *  reports: {done, failed, refused},
 *  levels: [{level, importance, episodes}]: the sender's word against the verdict,
 *  disagreements: {raised, lowered, agreed},
 *  rulings: {useful, noise, regrets (among the useful), inferred},
 *  fixes: {held, did_not_hold, not_proved}: by their last verification,
 *  closed: {recovered, without_a_person (among those), expired}}
 */
bool view_stats(struct ledger *ledger, int64_t length, json_t **stats, struct error *error);
