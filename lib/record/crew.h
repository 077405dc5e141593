/*
 * Slow work is queued in the ledger and done by workers, so that it holds up no line. A worker is
 * this same program, run as "PROGRAM work LANE". A byte on its stdin rings it to look at its queue;
 * it stores each record, then prints it for the filter to pass on; the end of stdin dismisses it.
 * It dies with the filter, and the kernel then frees its claims.
 */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* {0} is a crew with nobody hired yet. */
struct crew {
    struct worker *workers;
    size_t count;
    bool lost_worker;
};

void crew_release(struct crew *crew);

/* Asks for a lane's worker to be rung, and started if need be, once the batch is committed. */
void crew_call(struct crew *crew, const char *lane);

/* The worker's side: calls drain at each ring, until it is dismissed or asked to stop. */
bool crew_serve(bool (*drain)(void *state, struct error *error), void *state, struct error *error);

/* The worker's side: hands a stored record to the filter. */
void crew_print(const json_t *record);

/* The rest is for the record loop. */

bool crew_ring(struct crew *crew, struct error *error);

/* Sleeps until input (unless negative) is readable or a worker prints. crew may be NULL. */
void crew_wait(struct crew *crew, int input, bool *input_ready, struct buffer *lines);

/* Tells the workers that no more is coming. Returns whether any is still at work. */
bool crew_dismiss(struct crew *crew);

/* Fails if a worker did not end well. */
bool crew_report(const struct crew *crew, struct error *error);
