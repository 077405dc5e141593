/* Habits: the recent episodes of a condition that keeps coming back, and what people made of it. */
#pragma once

#include "judge/episode.h"

enum opinion { OPINION_NONE, OPINION_USEFUL, OPINION_NOISE };

struct habit {
    struct episode *episodes; /* Those that have ended, the newest first. */
    size_t count;
    json_t *firing;       /* Of the newest. NULL if there is none. */
    enum opinion opinion; /* A person's latest ruling on any episode that it ever had. */
    bool attended;        /* Someone acked one of these, or a fix ran for it. */
};

#define AUTO_HABIT AUTO(habit_release) struct habit

void habit_release(struct habit *habit);

/*
 * Adds the conditions that people were told of at least so many times since then, those that came
 * on the most days first.
 */
bool habits_list(struct ledger *ledger, int64_t since, int64_t least, struct list *conditions,
                 struct error *error);

/* Fills an empty habit. */
bool habit_load(struct ledger *ledger, const char *condition, int64_t since, struct habit *habit,
                struct error *error);

/* Files, in the open batch, an inferred ruling of noise on its newest episode, unless it has one.
 */
bool habit_infer_noise(struct ledger *ledger, const struct habit *habit, const char *actor,
                       const char *reason, struct error *error);
