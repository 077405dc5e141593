/* What people ask of the investigator, at a prompt or with a button. */
#pragma once

#include "run/work.h"

/* The run that a person means by the beginning of its id, or of an episode's: then its newest. */
bool request_find(const struct queue *queue, const char *typed, struct id *id, struct error *error);

/* Opens a case for an event that no pipeline brought, and works on it here. question may be NULL.
 */
bool request_case(const struct worksite *site, json_t *event, char *question, struct error *error);

/* A new event for that: a task, with an episode of its own. */
json_t *request_event(const char *source, const char *title);

/* Each works in this process, beside whatever the workers are doing, and returns when it is done.
 */
bool request_ask(const struct worksite *site, const char *question, const char *host_name,
                 struct error *error); /* A host_name of NULL is this host. */
bool request_follow(const struct worksite *site, const char *typed, const char *question,
                    struct error *error);

/* Returns once the run has its report, and gives the run's id. */
bool request_stop(const struct worksite *site, const char *typed, struct id *id,
                  struct error *error);

/* In the open batch, queues the follow-up or the stop that a stored press asks for. */
bool request_by_press(const struct queue *queue, const char *id, struct error *error);
