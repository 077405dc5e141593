/*
 * The record loop that every filter runs. It reads stdin, hands each record to the step for its
 * kind, and passes every line on. Output waits in a batch: the filter commits, and only then is the
 * batch printed, so a line that was printed, a mark above all, stands for facts that are stored.
 * A batch ends when the input pauses, or after a few milliseconds.
 */
#pragma once

#include "record/crew.h"
#include "record/reader.h"
#include "record/record.h"

struct loop;

struct filter_step {
    const char *kind; /* "*" is any kind that no earlier step took. */

    /*
     * Failing with EX_DATAERR makes this a bad line, and must come before anything is written.
     * Any other failure ends the program, with the batch neither committed nor printed.
     */
    bool (*handle)(void *state, const struct record *record, struct loop *loop,
                   struct error *error);

    /* The step prints the line itself. Otherwise the line comes before whatever the step prints. */
    bool replaces_line;
};

enum backlog_state { BACKLOG_EMPTY, BACKLOG_SOME, BACKLOG_FULL };

/* For a filter that holds lines back while it waits on the network. It must hold marks back too. */
struct backlog {
    /* While it is full, no input is read; the loop does not end until it is empty. */
    enum backlog_state (*state)(const void *state);

    /*
     * Sleeps in place of the loop, with nothing uncommitted. input is negative if it is not wanted.
     */
    void (*wait)(void *state, int input, bool *input_ready);

    /* Prints what has become ready; everything, once a stop is requested. */
    bool (*advance)(void *state, struct loop *loop, struct error *error);
};

/* Only steps is required. */
struct filter {
    void *state;
    const struct filter_step *steps; /* Ends in an empty row. */

    /* The clock's tick: before each mark is passed on, and at the end of the input. */
    bool (*tick)(void *state, struct loop *loop, struct error *error);

    /* Makes the batch durable. The loop never reads or writes a pipe between a step and this. */
    bool (*commit)(void *state, struct error *error);

    /* Workers, whose lines are passed on as they come. The loop waits for them at the end. */
    struct crew *crew;
    const struct backlog *backlog; /* Not together with a crew. */

    /*
     * For a filter that takes more than records: how to cut the input, and what to do with a unit.
     */
    framer *frame;
    bool (*take_unit)(void *state, const struct unit *unit, struct loop *loop, struct error *error);
};

/*
 * Runs to the end of the input. After a bad line it fails with EX_DATAERR and an empty message.
 * Asked to stop, or left with no reader, it commits what it has read and dies of that signal.
 */
bool loop_run(const struct filter *filter, struct error *error);

/* Treats a record as the loop would have: for take_unit. */
bool loop_take_record(struct loop *loop, const struct record *record, struct error *error);

/* During a tick: whether the feed said that it has older records still to print. */
bool loop_is_behind(const struct loop *loop);

/* The batch, to which a step adds whole lines, newline included. */
struct buffer *loop_output(struct loop *loop);

void loop_print_line(struct loop *loop, const char *line, size_t length);
void loop_print(struct loop *loop, const json_t *record);

/* Reports bad input: a line on stderr, a reject record (see record_reject), and exit status 65. */
bool loop_reject(struct loop *loop, const char *cause, const char *reason, const char *input,
                 size_t length, struct error *error);

/* Ends the batch if it is due: for a step that makes many lines of one. */
bool loop_breathe(struct loop *loop, struct error *error);
