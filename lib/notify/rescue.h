/* When a channel fails, its cards find another way to a person, and someone hears of the failure.
 */
#pragma once

#include "notify/breaker.h"

/* The cards that died together. Start with the first two set. */
struct wreck {
    const char *cause; /* The id of the delivery that failed. */
    const char *reason;
    int64_t count;
    struct list titles;
};

#define AUTO_WRECK AUTO(wreck_release) struct wreck

void wreck_release(struct wreck *wreck);

/*
 * Finds a channel other than from that has the card or can be given it: the fallback, the
 * operator's channel, or any. *heir is NULL if there is none.
 */
bool rescue_find_heir(const struct outbox *outbox, const json_t *card, const char *from,
                      const char **heir, struct error *error);

/* Makes a letter dead, once its last delivery is stored, and passes its card on. */
bool rescue_bury(struct round *round, const struct letter *letter, struct wreck *wreck,
                 struct error *error);

/* Queues the one alarm for all that were buried. */
bool rescue_sound_alarm(struct round *round, const struct wreck *wreck, struct error *error);

/* Copies cards that are held up to the fallback, and tells the operator of a long outage. */
bool rescue_divert(struct round *round, struct breaker *breaker, struct error *error);

/* Folds into one digest all that an outage made stale: everything but what still needs a person. */
bool rescue_fold_stale(struct round *round, struct error *error);

/* Routes the cards of a channel that has left the configuration again. */
bool rescue_reroute(struct round *round, struct error *error);
