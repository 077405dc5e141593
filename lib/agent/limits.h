/* How far one investigation may go. Near any limit the model is told to report what it has. */
#pragma once

#include "model/model.h"

struct limits {
    int64_t turns;
    int64_t time;
    double usd;
};

/* How far it has gone, counting the turn that is about to be taken. */
struct progress {
    int64_t turn;
    int64_t elapsed;
    double spent;
    double next_cost; /* The most that the turn could cost. */
    size_t tokens;    /* The most that its request could hold. */
    int repeats;
};

struct limits limits_of(const struct config *config);

/* How long tools may be used; the rest is for writing the report. */
int64_t limits_working_time(struct limits limits);

/* If this turn must be the last, the limit that makes it so, in words to follow "it reached". */
char *limits_reached(struct limits limits, struct progress progress);
