/* Why people were, or were not, paged. See board.h for what all of lib/view has in common. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"

#include <jansson.h>

/*
 * Takes any id or a unique beginning of one. An event's id asks about that event, and a receipt's
 * about each of its events, up to 50; any other, about the firing that decided its episode.
 * Leaves an array of at least one of these:
 *
 * {kind: "why", id (the event's), at, episode, title,
 *  paged: whether a message about it reached a channel; null if it was pruned,
 *  answer: one sentence,
 *  steps: [{stage: received | gate | verdict | route | group | delivery,
 *           name: that of the source, gate, route or channel,
 *           result: a word, such as pass, held, matched, folded or sent,
 *           tone: none | plain | good | busy | waiting | bad,
 *           text: a sentence, record: an id or null}]}
 */
bool view_why(struct ledger *ledger, const struct config *config, const char *typed,
              json_t **answers, struct error *error);
