/* The verbs of hook-ledger(1) that ask questions. */
#pragma once

#include "cli/cli.h"
#include "ledger/ledger.h"

/* The options as they were typed; a value is NULL if it was not. */
struct question_options {
    struct list kinds;
    const char *limit;
    const char *search;
    const char *since;
    const char *until;
    bool bytes;
    bool disputed;
    bool follow;
    bool open;
    bool raw;
    bool refused;
    bool waiting;
    bool for_people;
};

typedef bool question_verb(const struct invocation *invocation,
                           const struct question_options *options, struct error *error);

question_verb verb_audit, verb_board, verb_cat, verb_metrics, verb_stats, verb_trace, verb_why;

/* Reads the value of --since or --until. Leaves the time alone if the option was not given. */
bool verb_read_time(const char *option, const char *text, int64_t *time, struct error *error);

/* Takes in the spool, and opens a ledger that exists. */
bool verb_open_ledger(struct ledger **ledger, const struct invocation *invocation,
                      struct error *error);
