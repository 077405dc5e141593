/* One investigation in progress: the calls that it has made, and what it has found so far. */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "probe/calls.h"
#include "probe/venue.h"
#include "record/id.h"
#include "secret/redact.h"

#include <jansson.h>

/* Whoever follows the work. */
struct onlooker {
    void (*see)(const json_t *record);  /* Each call, once it is stored. */
    void (*wait)(const char *activity); /* What is about to take time. May be NULL. */
};

/* The caller sets the first group, then calls inquiry_start. */
struct inquiry {
    struct ledger *ledger;
    const struct config *config;
    const struct onlooker *onlooker;
    const json_t *event;
    struct id id; /* That of the report to come. */
    const struct venue *venue;

    struct redactor redactor;
    int64_t started_at;
    json_t *calls;  /* The tool calls that may be cited, those of earlier runs included. */
    int64_t labels; /* How many have been given out: c1, c2 and so on. */

    const char *outcome; /* done, failed or refused. */
    const char *runbook;
    struct list conclusions;
    json_t *observed;
    json_t *inferred;
    json_t *unknown;
    json_t *steps;
    json_t *parts;   /* What each role found, for a report of its own. */
    json_t *details; /* Further members for the report. */
};

#define AUTO_INQUIRY AUTO(inquiry_release) struct inquiry

/* Teaches a redactor what an inquiry's knows from the start, the key of "[probe] model" too. */
void inquiry_learn_secrets(struct redactor *redactor, const struct config *config);

void inquiry_start(struct inquiry *inquiry);
void inquiry_release(struct inquiry *inquiry);

/* Adds a sentence to the conclusion, and sets the outcome. */
void inquiry_settle(struct inquiry *inquiry, const char *outcome, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Fails it, keeping what it has found. ended_by is one word; why completes "cut short: ". */
void inquiry_cut_short(struct inquiry *inquiry, const char *ended_by, const char *why);

void inquiry_wait(const struct inquiry *inquiry, const char *activity);

/* Stores and syncs the input of the next call, so that no crash can hide a change that it makes. */
bool inquiry_add_intent(struct inquiry *inquiry, const json_t *members, struct error *error);

/*
 * Makes a call record of members and of what was printed, with secrets redacted; stores it, shows
 * it, and adds it to calls. Evidence that was out of reach is noted as unknown.
 */
bool inquiry_add_call(struct inquiry *inquiry, const json_t *members,
                      const struct process_result *result, struct error *error);

/* The same for a runbook's check, whose output also becomes an observation. */
bool inquiry_record_call(struct inquiry *inquiry, const char *name, const char *shows,
                         const struct list *argv, const struct process_result *result,
                         struct error *error);

/* Adds a sentence to unknown, unless it is there. */
void inquiry_note_unknown(struct inquiry *inquiry, const char *sentence);

/* What has been found, as a new reference that holds no secret; and the way back. */
json_t *inquiry_findings(struct inquiry *inquiry);
void inquiry_restore(struct inquiry *inquiry, const json_t *findings);

/* Whether a shell command plainly prints nothing but its own words. */
bool command_only_talks(const char *command);
