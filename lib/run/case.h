/* Cases: each episode belongs to one, and a burst of related alerts shares one, with one run. */
#pragma once

#include "run/queue.h"

/* What a case holds. */
struct members {
    int64_t count;
    int64_t firing;
    json_t *episodes;
    json_t *events; /* The first few that still fire, while the case's run is open. */
};

#define AUTO_MEMBERS AUTO(members_release) struct members

void members_release(struct members *members);

bool cases_prepare(struct ledger *ledger, struct error *error);

/*
 * In the open batch, puts an event's episode into a case, unless it is in one. If none will do, it
 * opens one and queues its run.
 */
bool case_admit(const struct queue *queue, json_t *event, struct error *error);

/* In the open batch, opens a case for the episode of a run's event, and queues that run. */
bool case_open(const struct queue *queue, const struct run *run, struct error *error);

/* In the open batch, notes that an episode has ended. */
bool case_note_ended(const struct queue *queue, const char *episode, struct error *error);

/* The thread of an episode's case; the empty id if it has none. */
bool case_thread_of(const struct queue *queue, const char *episode, struct id *thread,
                    struct error *error);

/* Adds the threads of the episodes that begin with what a person typed, two at most. */
bool case_match(const struct queue *queue, const char *typed, struct list *threads,
                struct error *error);

bool case_members(const struct queue *queue, const char *thread, struct members *members,
                  struct error *error);

/* In the open batch: the case's run has finished, so the copies of its events can go. */
bool case_close(const struct queue *queue, const char *thread, struct error *error);
