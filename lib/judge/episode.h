/* Episodes: one spell of a condition, from its first firing to its recovery or expiry. */
#pragma once

#include "ledger/ledger.h"
#include "record/id.h"
#include "record/level.h"

#include <jansson.h>

/* Stored by number, so only ever add to the end. */
enum episode_state { EPISODE_UNKNOWN, EPISODE_OPEN, EPISODE_RECOVERED, EPISODE_EXPIRED };

struct episode {
    int64_t row; /* 0 until it is saved. */
    struct id id;
    enum episode_state state;
    enum level level; /* The highest that its sender has stated. */
    int64_t opened_at;
    int64_t heard_at;
    struct id firing; /* The event whose verdict stands. */
    struct id ending; /* The event that closed it. */
};

bool episodes_prepare(struct ledger *ledger, struct error *error);

/* Each leaves the state EPISODE_UNKNOWN if there is no such episode. */
bool episode_load(struct ledger *ledger, const char *id, struct episode *episode,
                  struct error *error);
bool episode_load_latest(struct ledger *ledger, const char *source, const char *fingerprint,
                         struct episode *episode, struct error *error);

/* The source and fingerprint are used only when the episode is new. */
bool episode_save(struct ledger *ledger, struct episode *episode, const char *source,
                  const char *fingerprint, struct error *error);
