/*
 * The events that wait for a model, and the marks behind them. Nothing about a waiting event is
 * stored: it is simply heard again when its call ends or its deadline comes, so a crash loses
 * nothing that the feed will not bring again.
 */
#pragma once

#include "judge/judge.h"
#include "judge/triage.h"
#include "record/loop.h"

struct docket {
    struct judge *judge;
    struct triage triage; /* Started only if there is a model. */
    struct waiter *first;
    struct waiter *last;
    size_t bytes;
    uint32_t
        *offers; /* How many waiters offer a hash in each bucket: most events need no search. */
    struct job *jobs;
    bool stalled; /* No call can begin until one ends. */
};

#define AUTO_DOCKET AUTO(docket_release) struct docket

/* Start from {0}. */
bool docket_start(struct docket *docket, struct judge *judge, struct error *error);
void docket_release(struct docket *docket);

/* Steps for a filter whose state is the docket. Both print the line themselves, now or later. */
bool docket_take_event(void *docket, const struct record *event, struct loop *loop,
                       struct error *error);
bool docket_take_mark(void *docket, const struct record *mark, struct loop *loop,
                      struct error *error);

extern const struct backlog docket_backlog;
