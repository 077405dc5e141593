/* How far one investigation may go. Near any limit the model is told to report what it has. */
#pragma once

#include "model/model.h"

struct limits {
    int64_t turns;
    int64_t time;
    double usd;
    double share;     /* The part of that time and money which one agent may see gone. */
    const char *role; /* Whose file set the turns; NULL if [probe] did. */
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

/* The same, within the time that the event's sender asked for. */
struct limits limits_for(const struct config *config, const json_t *event);

/* Whether "[probe] team" is on. */
bool limits_are_for_team(const struct config *config);

/* The most that one reply of a [model] may hold, in an investigation. */
int64_t limits_reply_tokens(const struct config *config, const struct config_section *model);

/* Of the share. */
int64_t limits_time(struct limits limits);
double limits_money(struct limits limits);

/* In words to follow "it reached". The caller frees it. */
char *limits_name_money(struct limits limits);

/* How long tools may be used; the rest is for writing the report. */
int64_t limits_working_time(struct limits limits);

/* If this turn must be the last, the limit that makes it so, in words to follow "it reached". */
char *limits_reached(struct limits limits, struct progress progress);
