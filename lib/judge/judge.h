/*
 * Gives an event its episode, its gates and its verdict, and stores it. It never waits for a model.
 */
#pragma once

#include "judge/episode.h"
#include "judge/heartbeat.h"
#include "judge/inhibit.h"
#include "judge/reuse.h"
#include "judge/silence.h"
#include "record/record.h"

struct judge {
    struct ledger *ledger;
    const struct config *config;
    bool has_model;
    int64_t expiry;
    int64_t late;
    int64_t flap_count;
    int64_t flap_window;
    int64_t flap_settle;

    struct silences silences;
    struct inhibitions inhibitions;
    struct heartbeats heartbeats;
    struct reuse reuse;
};

#define AUTO_JUDGE AUTO(judge_release) struct judge

/* Start from {0}. */
bool judge_start(struct judge *judge, struct ledger *ledger, const struct config *config,
                 struct error *error);
void judge_release(struct judge *judge);

/* One event before the judge. The caller sets the first three. */
struct hearing {
    const struct record *record;
    const json_t *event;
    const char *no_model; /* Why no model is to be asked, or NULL if one may be. */

    struct id condition;
    struct episode episode; /* As it will be, unless the event is left waiting. */
    bool wants_model;       /* It was left waiting, and nothing was decided. */
};

/* The condition that an event is about. */
struct id judge_condition(const json_t *event);

/*
 * Adds to lines the finished event, each line with its newline, after any that it made the judge
 * raise. An id that was judged before gets the line that it got then.
 */
bool judge_event(struct judge *judge, struct hearing *hearing, struct buffer *lines,
                 struct error *error);

/* The same for an event of the judge's own, which never waits for a model. */
bool judge_raise(struct judge *judge, const json_t *event, struct buffer *lines,
                 struct error *error);

/* A new event about an open episode, with its firing's words, that status, and a notice. */
bool judge_restate(struct judge *judge, const struct episode *episode, const char *status,
                   const char *notice, json_t **event, struct error *error);

/* Closes an episode that has not been heard of for too long, and adds the event that says so. */
bool judge_expire(struct judge *judge, struct episode *episode, struct buffer *lines,
                  struct error *error);
