/* The tool loop: a model asks, the guard and the sandbox answer, until it answers or must stop. */
#pragma once

#include "agent/bench.h"
#include "agent/conversation.h"
#include "agent/tools.h"
#include "model/asker.h"

/* The caller sets the first group, then calls dialogue_start. It must not move after that. */
struct dialogue {
    struct bench *bench;
    const struct role *role; /* NULL for the investigator when it works alone. */
    const char *answer_key;  /* The member that marks its answer. */
    const char *choices;     /* What that may hold, with "|" between; NULL is anything. */

    /* The part of the run's time and money by the end of which it must have answered. */
    double share;

    /* Each may be NULL. The first sees a turn's requests before any is carried out. */
    bool (*before_tools)(struct dialogue *dialogue, const json_t *requests, struct error *error);
    bool (*begin_again)(struct dialogue *dialogue, struct error *error);

    /* Once it is settled: the answer, or else how it ended and why. */
    bool settled;
    json_t *answer;
    char *limit; /* The one that it had reached when it answered, if any. */
    char *prose; /* The first reply that was not an answer. */
    const char *ended_by;
    char *why;

    struct asker asker;
    struct toolbox toolbox;
    struct conversation conversation;
    bool resumed; /* From the ledger, and the service has not yet accepted it. */

    struct ask ask;
    bool asking;
    struct progress progress;
    int corrections;
    json_t *results; /* These two are our next turn. */
    struct buffer text;
    size_t counted_tokens; /* What the service counted of the conversation, and its length then. */
    size_t counted_bytes;
};

#define AUTO_DIALOGUE AUTO(dialogue_release) struct dialogue

bool dialogue_start(struct dialogue *dialogue, struct error *error);
void dialogue_release(struct dialogue *dialogue);

/* Begins its conversation afresh, and takes over digests. With a thread, it is kept in the ledger.
 */
bool dialogue_open(struct dialogue *dialogue, const char *system, json_t *digests,
                   struct error *error);

/* Goes on with the conversation that was loaded, under the prompt and tools that it began with. */
void dialogue_resume(struct dialogue *dialogue);

/* Adds to our next turn. One that was settled is then open again. */
void dialogue_say(struct dialogue *dialogue, const char *text);

/*
 * Goes on until each is settled, or a stop is requested. Their model calls overlap; their tools run
 * one at a time. Fails only if the ledger does.
 */
bool dialogues_run(struct dialogue *dialogues, size_t count, struct error *error);
