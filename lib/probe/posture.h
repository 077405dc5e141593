/* Proves, before anything is investigated, that the node is no wider than it declared. */
#pragma once

#include "config/config.h"
#include "sandbox/trial.h"

#include <jansson.h>

/*
 * Builds the sandbox, and runs the short selftest and the posture checks. On failure the message is
 * a whole sentence for a card. On success *measured is a new small object for the report: posture,
 * landlock, user, openings, refused (how many attempts were), checks, and notes, which are
 * sentences on what was configured and yet is closed. A check that got no answer, and so closed the
 * openings, is also under "unanswered".
 */
bool posture_prove(struct sandbox *sandbox, const struct config *config, json_t **measured,
                   struct error *error);

/*
 * The same with the full selftest. Once that has been held, *trial and *measured are set even on
 * failure; otherwise *measured is NULL.
 */
bool posture_prove_fully(struct sandbox *sandbox, const struct config *config, struct trial *trial,
                         json_t **measured, struct error *error);
