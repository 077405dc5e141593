/* Where an investigation looks: this host, or another through its forced command. */
#pragma once

#include "config/config.h"
#include "guard/guard.h"
#include "probe/check.h"
#include "record/id.h"
#include "sandbox/sandbox.h"

#include <jansson.h>

struct venue {
    struct id name;         /* As a step's "host" gives it. */
    struct sandbox sandbox; /* Built only if the commands run on this host. */
    struct remote *remote;  /* NULL if they do. */
};

/* Chooses it, and touches nothing; with no event, it is this host. The config must outlive it. */
void venue_choose(struct venue *venue, const struct config *config, const json_t *event);
void venue_release(struct venue *venue);

/* A sentence if the event seems to be about some other host, or NULL. The caller frees it. */
char *venue_doubt(const struct venue *venue, const json_t *event);

/* The same for a case's events: which of their hosts were not looked at. */
char *venue_left_out(const struct venue *venue, const struct config *config, const json_t *events);

/* Why another host can be asked nothing more, as a clause; or NULL. Each command then fails. */
const char *venue_fault(const struct venue *venue);

/* As posture_prove. Nothing below may be called unless this has succeeded. */
bool venue_open(struct venue *venue, const struct config *config, json_t **measured,
                struct error *error);

/* For a prompt: what can be read there, and as whom. */
void venue_describe(const struct venue *venue, struct buffer *out);

/* A model's command line. If a guard refuses it, refusal says why and nothing has run. */
void venue_shell(const struct venue *venue, const struct policy *policy, const char *command,
                 int64_t timeout, struct process_result *result, struct buffer *refusal);

/* One of our own commands, whose operands may be a model's. Another host's guard judges it. */
void venue_run(const struct venue *venue, const char *const *argv, int64_t timeout,
               struct process_result *result);

/* Runs argv, which check_command made. Another host may run its own copy of the check instead. */
void venue_check(const struct venue *venue, const struct check *check, char *const *argv,
                 int64_t timeout, struct process_result *result);

void venue_snapshot(const struct venue *venue, const char *part, const char *focus,
                    struct process_result *result);

/*
 * A new object: whether path "exists" there, is a "folder" and can be read "whole", and the "parts"
 * of it that can be.
 */
json_t *venue_place(const struct venue *venue, const char *path);

/* Adds the paths under "[probe] read" that exist there. */
void venue_readable(const struct venue *venue, const struct config *config, struct list *paths);

/* As reach_advice. */
char *venue_advice(const struct venue *venue, const char *errors);
