/* What every call through the relay must pass: the run's limits and the budget; and its record. */
#pragma once

#include "agent/limits.h"
#include "client/client.h"
#include "engine/transcript.h"

/* The caller sets its transcript's first group, and then calls toll_start. */
struct toll {
    struct transcript transcript;
    struct limits limits;
    struct progress progress;
    int64_t reservation; /* That of the call under way. */
    int64_t sent_at;
    json_t *request;
    json_t *counted; /* The last request that the service counted, and its count. */
    size_t counted_tokens;
    int failures; /* In a row. */

    char *limit;  /* What made a turn the last, or NULL. */
    bool is_over; /* That turn has been answered. */
    char *answer; /* The text of the latest answer that called no tool. */

    /* Once this is set, nothing more passes. */
    const char *ended_by;
    struct error why;
};

bool toll_start(struct toll *toll, struct error *error);
void toll_release(struct toll *toll);

/*
 * Fits a request to the limits, and reserves its cost. If it may not be sent, ended_by is set.
 * This and toll_settle fail only if the ledger does.
 */
bool toll_admit(struct toll *toll, json_t *request, struct error *error);

/* Records the call. whole is the service's answer, or NULL if that did not come to its end. */
bool toll_settle(struct toll *toll, const struct reply *reply, json_t *whole, struct error *error);
