/* Episodes: one spell of a condition, from its first firing to its recovery or expiry. */
#pragma once

#include "base/list.h"
#include "ledger/ledger.h"
#include "record/id.h"
#include "record/level.h"

#include <jansson.h>

/* Both are stored by number, so only ever add to the end. */
enum episode_state { EPISODE_UNKNOWN, EPISODE_OPEN, EPISODE_RECOVERED, EPISODE_EXPIRED };
enum flap { FLAP_NONE, FLAP_FIRING, FLAP_RESTING };

/* A time of 0 is "never". */
struct episode {
    int64_t row; /* 0 until it is saved. */
    struct id id;
    enum episode_state state;
    struct id firing; /* The event whose verdict stands. */
    struct id ending; /* The event that closed it. */

    enum level level; /* The highest that people were told of; until they are, the latest. */
    enum level importance;
    int64_t started_at; /* By its sender's word. */
    int64_t opened_at;
    int64_t heard_at;
    int64_t closed_at;
    int64_t announced_at; /* When people were last told of it. */
    bool quieted;         /* A model kept a firing from them. */
    bool overruled;       /* A model would have, or would have lowered a critical. */
    bool acked;

    /*
     * What keeps it from people for now: a silence or another episode. It is looked at again then.
     */
    struct id held_by;
    int64_t review_at;

    enum flap flap;
    int64_t settle_at;
};

static inline bool episode_is_firing(const struct episode *episode) {
    return episode->state == EPISODE_OPEN && episode->flap != FLAP_RESTING;
}

/* Whether it waits behind a silence or an inhibitor, and so must not expire before people hear. */
bool episode_is_put_off(const struct episode *episode);

bool episodes_prepare(struct ledger *ledger, struct error *error);

/* Each leaves the state EPISODE_UNKNOWN if there is no such episode. */
bool episode_load(struct ledger *ledger, const char *id, struct episode *episode,
                  struct error *error);
bool episode_load_latest(struct ledger *ledger, const char *condition, struct episode *episode,
                         struct error *error);

/*
 * One open episode that is due a review, has settled, or was last heard of before the given time.
 */
bool episode_load_due(struct ledger *ledger, int64_t heard_before, struct episode *episode,
                      struct error *error);

/* Brings forward to that time each open episode that would settle later. */
bool episodes_settle_by(struct ledger *ledger, int64_t latest, struct error *error);

/* The name of a condition: what episodes of the same fingerprint at the same source share. */
struct id episode_condition(const char *source, const char *fingerprint);

/* The condition is used only when the episode is new. */
bool episode_save(struct ledger *ledger, const struct episode *episode, const char *condition,
                  struct error *error);

bool episodes_count_since(struct ledger *ledger, const char *condition, int64_t since,
                          int64_t *count, struct error *error);
bool episodes_list_open(struct ledger *ledger, struct list *ids, struct error *error);

/* Makes the episodes that something held due for review now. */
bool episodes_release(struct ledger *ledger, const char *holder, struct error *error);
