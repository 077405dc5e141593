/*
 * A press, once it is stored. Only the filter that knows its action takes it, and only once.
 * One that the door refused has the action PRESS_REFUSED, so that no filter can act on it.
 */
#pragma once

#include "ledger/ledger.h"
#include "record/loop.h"

#define PRESS_REFUSED "refused"

/* Reasons that the door and the pipeline both give. */
#define PRESS_ENDED "the alert has ended"
#define PRESS_UNJUDGED "the judge has no episode for this alert"
#define PRESS_UNKNOWN "this button is not known here: it is too old, incomplete, or from elsewhere"

/* An actor is a platform's name, a colon and its id for a person; or this and a channel's name. */
#define LINK_ACTOR "link:"

/* Acts in the open batch. To refuse, it fails with EX_NOPERM before it has written anything. */
typedef bool press_effect(void *state, const json_t *press, struct loop *loop, struct error *error);

/*
 * A filter's step for a press. The line is only a cue: the press is loaded by its id, and is left
 * alone unless its action is among those words. A refusal is printed each time the line comes.
 */
bool press_take(struct ledger *ledger, const struct record *line, const char *actions,
                press_effect *effect, void *state, struct loop *loop, struct error *error);

/* Stores, in the open batch, the reject that tells the person why; leaves a new reference to it. */
bool press_refuse(struct ledger *ledger, const json_t *press, const char *reason, json_t **reject,
                  struct error *error);

/* Whether a filter has taken the press of that id; leaves a new reference to its reject, or NULL.
 */
bool press_outcome(struct ledger *ledger, const char *id, bool *taken, json_t **reject,
                   struct error *error);

/* Whether a filter has stored such a reject for the press of that id. */
bool press_was_refused(struct ledger *ledger, const char *id, bool *refused, struct error *error);
