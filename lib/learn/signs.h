/* A report's observations as the [sign] sections of a runbook. */
#pragma once

#include "guard/guard.h"
#include "learn/likeness.h"

/* The caller sets policy, calls and likeness; made and notes start as an empty object and array. */
struct signs {
    const struct policy *policy;
    const json_t *calls; /* Those of the run and of the runs that it followed, oldest first. */
    struct likeness *likeness;

    struct buffer rules;
    int count;
    json_t *made;  /* The sign that repeats a call, by the call's id. */
    json_t *notes; /* What the person who saves it should know. */
};

#define AUTO_SIGNS AUTO(signs_release) struct signs

void signs_release(struct signs *signs);

/* Adds the signs for a quotation from a call, or else a note that says why there are none. */
void signs_add(struct signs *signs, const json_t *call, const char *quote);
