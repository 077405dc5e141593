/*
 * A spell is an episode in brief, worked out from its records as they are counted. It holds no text
 * from outside, only the positions of the records that matter, so pruning leaves nothing behind.
 * A proposal that no alert led to has a spell too, under its own id.
 */
#pragma once

#include "ledger/sql.h"
#include "record/record.h"

/* All three are stored by number, so only ever add to the end. */
enum spell_state {
    SPELL_UNOPENED,
    SPELL_OPEN,
    SPELL_RECOVERED,
    SPELL_EXPIRED,
    SPELL_PRUNED, /* It is over, but the record that said how was gone before it was counted. */
};
enum spell_wait { WAIT_NONE, WAIT_ACK, WAIT_APPROVAL };
enum spell_ruling { RULED_NONE, RULED_USEFUL, RULED_NOISE, RULED_REGRET };

enum spell_mark {
    SPELL_TOLD = 1 << 0,      /* A firing passed every gate. */
    SPELL_GRAVE = 1 << 1,     /* The verdict that stands is high or critical. */
    SPELL_DIFFERS = 1 << 2,   /* It is not the sender's level. */
    SPELL_QUIETED = 1 << 3,   /* A model kept a firing from people. */
    SPELL_OVERRULED = 1 << 4, /* A model would have. */
    SPELL_ACKED = 1 << 5,
    SPELL_ATTENDED = 1 << 6,  /* A person took it, or decided on a fix. */
    SPELL_UNDECIDED = 1 << 7, /* Its last proposal has no decision. */
    SPELL_MENDING = 1 << 8,   /* A fix was approved, and has not failed. */
    SPELL_REACHED = 1 << 9,   /* A channel took its verdict. */
};

/* A position or a time of 0 is "none". */
struct spell {
    int64_t number; /* The position of its first record. */
    struct id id;
    enum spell_state state;
    enum spell_wait waits;
    enum spell_ruling ruled;
    int64_t marks;
    int64_t opened_at;
    int64_t closed_at;
    int64_t ruled_at;

    int64_t alerts;
    int64_t messages;
    int64_t calls; /* To a model. */
    int64_t unpriced;
    int64_t nanodollars;

    int64_t firing; /* The event whose verdict stands. */
    int64_t latest; /* The event that says how the condition is now. */
    int64_t card;   /* The verdict's first delivery that arrived, or else its last. */
    int64_t report;
    int64_t person;
    int64_t proposal;
    int64_t fix; /* The last proposal, approval, execution or verification. */
};

/* The start of a query for spell_from_row. */
#define SELECT_SPELLS                                                                              \
    "SELECT number, id, state, waits, ruled, marks, opened_at, closed_at, ruled_at, alerts,"       \
    " messages, calls, unpriced, nanodollars, firing, latest, card, report, person, proposal, fix" \
    " FROM spells"

struct spell spell_from_row(const struct rows *rows);

/* Leaves the number 0 if there is no such spell. */
bool spell_load(struct ledger *ledger, const char *id, struct spell *spell, struct error *error);
bool spell_save(struct ledger *ledger, const struct spell *spell, struct error *error);

/* The same test as that of "hook-judge review", and a page that a person called noise. */
bool spell_is_disputed(const struct spell *spell);

/* A record on its way to being counted. */
struct entry {
    struct record record;
    int64_t position;
    int64_t at;
    int64_t proposal; /* For an approval, the position of its proposal. */
};

/* Takes the next record of its episode into account. */
void spell_follow(struct spell *spell, const struct entry *entry);

/* What a record or a verdict cost, in billionths of a dollar; -1 if that is not known. */
int64_t spell_price(const struct node *priced);

/* Whether a report is of a run that was killed while a model call may have been billed. */
bool spell_lost_a_call(const struct node *report);
