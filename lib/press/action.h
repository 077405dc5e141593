/* What a button can ask for. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

struct action {
    const char *name;
    char letter; /* In a token; a released one never changes. */
    const char *label;
    const char *effect;         /* What it will do, said before the press. */
    const char *done;           /* What the person is told after it. */
    const char *asks;           /* The question beside a box for their own words, or NULL. */
    const char *command_before; /* The shell's way: these two, around the target. */
    const char *command_after;
    bool on_proposal; /* Otherwise its target is an episode. */
    bool outlives_episode;
};

/* NULL if there is none. */
const struct action *action_find(const char *name);
const struct action *action_of_letter(char letter);

/* Adds its label under the terms of an offer, as in "Silence 1h". */
void action_add_label(struct buffer *out, const struct action *action, const json_t *terms);

/* Adds name="value", quoted so that it is read back as that value. */
void action_add_matcher(struct buffer *out, const char *name, const char *value);

/* Adds the matchers that a silence of one alert needs. alert is its event, or a card about it. */
void action_add_matchers(struct buffer *out, const json_t *alert);
