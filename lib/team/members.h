/* The parts around the investigator's. Each is a fresh conversation, told only what is built here.
 */
#pragma once

#include "agent/bench.h"

/* Leaves {class, reason, challenge} as a new reference, or NULL if triage gave no answer. */
bool member_triage(struct bench *bench, json_t **triage, struct error *error);

/* Leaves {verdict, reason, needs} for checked findings; the verdict is null if none was given. */
bool member_review(struct bench *bench, const json_t *findings, double share, json_t **review,
                   struct error *error);

/* Sets the inquiry's steps and "proportion", for the conclusion that it has. */
bool member_remedy(struct bench *bench, struct error *error);
