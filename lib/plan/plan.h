/* A work node: it investigates nothing, and carries out only a plan that a person signed. */
#pragma once

#include "probe/inquiry.h"

/*
 * Lets plan_admit consider a signed plan for that event, or with NULL no longer. It is held in this
 * process alone, and borrowed: so nothing that is stored or piped in can stand for a handoff, and
 * no other process takes up a plan that was interrupted.
 */
void plan_hand_over(const json_t *event, const json_t *plan);

/*
 * Called on a work node before anything is run for an inquiry. Either it settles the inquiry as
 * refused, or it sets what the model is told in place of the investigator's instructions, and what
 * it is asked to do; the caller frees both. Fails only if the ledger does.
 */
bool plan_admit(struct inquiry *inquiry, char **instructions, char **request, struct error *error);
