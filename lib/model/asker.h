/*
 * Puts questions to one model, several at once, each with a deadline. It keeps to the budget and
 * the breaker, retries what may pass, steps down from a format that is refused, and makes a call
 * record of every request. It writes in the open batch, and uses the network only in asker_wait, so
 * a reservation is always committed before its call is made.
 */
#pragma once

#include "client/client.h"
#include "ledger/ledger.h"
#include "model/model.h"
#include "record/id.h"
#include "secret/redact.h"

enum ask_state {
    ASK_LATER, /* Not begun: calls now under way must end first. */
    ASK_RESTING,
    ASK_SENT,
    ASK_ANSWERED,
    ASK_FAILED,
};

/* The caller sets the first group. It must not move until it has ended. */
struct ask {
    char *user; /* Or, for an asker with tools, the three that follow. */
    json_t *history;
    bool last;
    size_t most_tokens; /* A closer bound on the request than its length in bytes. */
    struct id cause;
    struct id episode;
    int64_t deadline; /* On clock_elapsed. */

    enum ask_state state;
    json_t *answer; /* With tools: messages and requests, as in struct answer; text; and cut. */
    struct usage usage;
    long status;
    struct error failure;
    double cost;
    bool cost_unknown;

    struct ask *next;
    struct reply reply;
    struct manner manner;
    int64_t reservation;
    int64_t began_at;
    int64_t sent_at; /* While resting, when it will be. */
    int retries;
};

/* Only for one that has ended, or at exit. */
void ask_release(struct ask *ask);

/* The caller sets all above the ledger that it needs, then calls asker_start. */
struct asker {
    const char *who;
    const char *role;
    const char *system;
    json_t *schema;
    json_t *tools; /* In place of schema and accept. */

    /* Returns what a model's text amounts to, as a new reference, or NULL if it is no answer. */
    json_t *(*accept)(const char *text);

    /* A call that was given less than this, and ran out of time, is not held against the server. */
    int64_t fair_time;

    /* For the calls of an investigation, which name its report and their place in its time. */
    int64_t run_began_at;

    struct ledger *ledger;
    bool fixed_cache;
    struct model model;
    struct redactor redactor;
    struct client client;
    struct ask *asks; /* Those under way. */
};

bool asker_start(struct asker *asker, struct ledger *ledger, const struct config_section *model,
                 struct error *error);
void asker_release(struct asker *asker);

/* Leaves the ask later, sent, or failed. */
bool asker_begin(struct asker *asker, struct ask *ask, struct error *error);

/* Sleeps until an ask has news, input (unless negative) is readable, or longest has passed. */
void asker_wait(struct asker *asker, int input, bool *input_ready, int64_t longest);

/* Moves each ask on, and appends the calls that it stored. Once a stop is requested, all fail. */
bool asker_advance(struct asker *asker, json_t *calls, struct error *error);
