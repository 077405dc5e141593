/* A channel's breaker: while it is open nothing is tried, and after that one card tests the way. */
#pragma once

#include "notify/round.h"

/* An outage this long has made its backlog stale, and is worth telling the operator of. */
#define LONG_OUTAGE (15 * MINUTE)

struct breaker {
    int64_t until;         /* Nothing is tried before then. 0 if it has not opened. */
    int64_t failures;      /* In a row. */
    int64_t failing_since; /* 0 if the latest attempt went well. */
    bool alarmed;
    struct error error;
};

/* For how long the channel as a whole has been failing; 0 if it is not. */
int64_t breaker_outage(const struct breaker *breaker);

bool breaker_load(const struct round *round, struct breaker *breaker, struct error *error);
bool breaker_save(const struct round *round, const struct breaker *breaker, struct error *error);
bool breaker_reset(const struct outbox *outbox, const char *channel, struct error *error);

/* Closes it. A platform may ask for a rest even so, which is kept like a pace and is no failure. */
bool breaker_succeed(const struct round *round, struct breaker *breaker,
                     const struct sending *sending, struct error *error);

bool breaker_is_open(const struct breaker *breaker);

/* What is left of such a rest; 0 if nothing. */
int64_t breaker_rest(const struct breaker *breaker);

/* Counts a failed attempt, the given one at its card, and returns when to try that card again. */
int64_t breaker_count(struct breaker *breaker, const struct sending *sending, int64_t attempt);
