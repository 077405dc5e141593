/* Finds the shape of each payload in a document, and prints an event for each of its alerts. */
#pragma once

#include "dialect/dialect.h"
#include "dialect/event.h"
#include "record/loop.h"

enum { ALERT_LIMIT = 20000 };

/* What lasts from one input to the next: the dialects, and memory to work in. */
struct workshop {
    const struct dialects *dialects;
    struct event event;
    struct scanner inner; /* For alerts that come as JSON within a string. */
    struct buffer inner_text;
    struct buffer scratch;
    uint64_t batches;
};

void workshop_release(struct workshop *workshop);

/* One receipt, or one bare document, on its way to becoming events. */
struct job {
    struct workshop *workshop;
    struct loop *loop;
    struct origin origin;
    long line;
    size_t alerts; /* Those that count against the limit. */
    size_t events;

    /* Why the dialect that was asked for is not the one in use, once that is so. */
    bool has_fault;
    bool fault_told; /* A firing event has carried it. */
    struct error fault;
};

/* Complains of a fault, and has the events that are read despite it say so. */
void job_set_fault(struct job *job, const char *reason);

/*
 * Prints an event that tells of a fault; see event_of_fault. Those of one rule from one source are
 * one condition if they are about the same thing.
 */
void job_print_card(struct job *job, const char *rule, const char *title, const char *body,
                    const char *about);

/*
 * Takes a payload, or a list of them. With too many alerts it prints none, and fails: EX_DATAERR.
 */
bool payload_take(struct job *job, const struct node *document, struct error *error);

/* The shape that takes the body whole, going by the name and the headers alone; or NULL. */
const struct shape *payload_whole_shape(struct job *job);

/* Takes one value as an alert of that shape. */
bool payload_take_whole(struct job *job, const struct shape *shape, const struct node *value,
                        struct error *error);

/* Whether the dialect that the origin names takes a payload. */
bool payload_fits(struct job *job, const struct node *payload);
