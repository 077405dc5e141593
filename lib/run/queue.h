/*
 * Runs: one for each case, and one for each question. A thread is a run and those that follow it.
 *
 *   open, claim free, no attempts    waiting
 *   open, claim held                 running
 *   open, claim free, no progress    interrupted before any model was asked, so it is tried again
 *   open, claim free, progress       interrupted after; it is reported, and not paid for twice
 *   not open                         finished, in the commit that stored the report
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "ledger/lock.h"
#include "record/id.h"

#include <jansson.h>

struct run {
    struct id id; /* That of its report. Empty if there is no such run. */
    struct id thread;
    struct id previous; /* The run before it in its thread, if any. */
    bool open;
    bool ours; /* It was queued under this configuration. */
    int64_t attempts;
    int64_t queued_at;
    json_t *event;
    char *question;   /* NULL unless a person asked. */
    json_t *progress; /* What was known when the model was first asked. */
    struct id stopped_by;
};

#define AUTO_RUN AUTO(run_release) struct run

struct queue {
    struct ledger *ledger;
    const struct config *config;
};

void run_release(struct run *run);

bool queue_prepare(struct ledger *ledger, struct error *error);

/* Queues a run, in the open batch, unless its id is known. It uses id, thread, event and question.
 */
bool queue_add(const struct queue *queue, const struct run *run, struct error *error);

/* Replaces what run holds. */
bool queue_load(const struct queue *queue, const char *id, struct run *run, struct error *error);

/* The id of a thread's newest run. */
bool queue_newest(const struct queue *queue, const char *thread, struct id *id,
                  struct error *error);

/* Adds the ids of the open runs and of the newest few others, oldest first. */
bool queue_list(const struct queue *queue, int64_t few, struct list *ids, struct error *error);

/* Adds the ids of the runs that begin with what a person typed, two at most. */
bool queue_match(const struct queue *queue, const char *typed, struct list *ids,
                 struct error *error);

/* How many wait or run under this configuration, counting no further than most. */
bool queue_length(const struct queue *queue, int64_t most, int64_t *length, struct error *error);

/* A thread is worked on by one process at a time. Never waits. */
bool queue_claim(const struct queue *queue, const char *thread, struct claim *claim,
                 struct error *error);
bool queue_is_claimed(const struct queue *queue, const char *thread);

/* Claims the oldest run that nobody is working on; the claim is not held if there is none. */
bool queue_claim_next(const struct queue *queue, struct claim *claim, struct id *id,
                      struct error *error);

/* Each writes in the open batch. */
bool queue_count_attempt(const struct queue *queue, const struct run *run, struct error *error);
bool queue_save_progress(const struct queue *queue, const char *id, const json_t *progress,
                         struct error *error);
bool queue_ask_to_stop(const struct queue *queue, const char *id, const char *actor,
                       struct error *error);
bool queue_finish(const struct queue *queue, const char *id, struct error *error);

/* Who has asked for a run to be stopped; the empty id if nobody. */
struct id queue_stopped_by(const struct queue *queue, const char *id);
