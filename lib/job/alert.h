/* A wait or a death, as the plain alert that any sender might have posted. */
#pragma once

#include "ledger/ledger.h"
#include "json/field.h"

/* A new reference to the alert for the state that a callback has led to; NULL if that needs none.
 */
json_t *alert_for(const json_t *run, const json_t *activity, const json_t *callback);

/* Each stores a receipt from the source, in the open batch. */
bool alert_fire(struct ledger *ledger, const char *source, const json_t *alert,
                struct error *error);
bool alert_resolve(struct ledger *ledger, const char *source, const json_t *alert, const char *why,
                   struct error *error);
