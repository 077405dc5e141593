/* A look at the outbox from outside, for those who explain it. These create no table. */
#pragma once

#include "ledger/ledger.h"

#include <jansson.h>

/* Appends {channel, state, card_kind, record, attempts, error, due} for each letter of an episode.
 */
bool survey_letters(struct ledger *ledger, const char *episode, json_t *letters,
                    struct error *error);

/* Appends a "letter" record for each of the newest, whatever its episode and its state. */
bool survey_newest(struct ledger *ledger, int64_t most, json_t *letters, struct error *error);

/* Sets a member of counts for each state that some letter is in. */
bool survey_counts(struct ledger *ledger, json_t *counts, struct error *error);

/* Whether a route sent an episode's verdict nowhere, on purpose. Known for a month after its end.
 */
bool survey_was_dropped(struct ledger *ledger, const char *episode, bool *dropped,
                        struct error *error);
