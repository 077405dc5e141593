/* Where an investigation looks: this host, or another through its forced command. */
#pragma once

#include "config/config.h"
#include "guard/guard.h"
#include "record/id.h"
#include "sandbox/sandbox.h"

#include <jansson.h>

struct venue {
    struct id name;         /* As a step's "host" gives it. */
    struct sandbox sandbox; /* This host's, wherever the commands go. */
};

/* Chooses it, and touches nothing. The config must outlive it. */
void venue_choose(struct venue *venue, const struct config *config, const json_t *event);
void venue_release(struct venue *venue);

/* As posture_prove. Nothing below may be called unless this has succeeded. */
bool venue_open(struct venue *venue, const struct config *config, json_t **measured,
                struct error *error);

/* For a prompt: what can be read there, and as whom. */
void venue_describe(const struct venue *venue, struct buffer *out);

/* A model's command line. If a guard refuses it, refusal says why and nothing has run. */
void venue_shell(const struct venue *venue, const struct policy *policy, const char *command,
                 int64_t timeout, struct process_result *result, struct buffer *refusal);

/* One of our own commands, whose operands may be a model's. */
void venue_run(const struct venue *venue, const char *const *argv, int64_t timeout,
               struct process_result *result);

void venue_snapshot(const struct venue *venue, const char *part, const char *focus,
                    struct process_result *result);

/* As reach_advice. */
char *venue_advice(const struct venue *venue, const char *errors);

/* A sentence if the event seems to be about some other host, or NULL. The caller frees it. */
char *venue_doubt(const struct venue *venue, const json_t *event);
