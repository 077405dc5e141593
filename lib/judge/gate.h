/*
 * The gates: each may keep an event from people. The first that holds it is the last that is tried.
 */
#pragma once

#include "judge/judge.h"

/* What the gates go by, and what they find. */
struct passage {
    struct judge *judge;
    const json_t *event;
    const struct episode *episode; /* As it was; a new one for a firing that opens one. */
    const struct episode *previous;
    int64_t started_at; /* 0 if the sender did not say, or reuses it when an alert reopens. */
    bool opens;
    bool level_rose;
    bool raised;
    bool only_a_beat;

    json_t *gates;
    const char *held; /* NULL if it passed. */
    struct id held_by;
    int64_t held_until;
};

bool gates_pass_firing(struct passage *passage, struct error *error);
void gates_pass_recovery(struct passage *passage);

/* Adds the result of a gate that is tried elsewhere, unless the event is already held. */
void gates_note(struct passage *passage, const char *gate, bool holds);
