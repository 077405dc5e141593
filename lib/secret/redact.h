/* Takes secrets out of text that is bound for a model or a record. */
#pragma once

#include "config/config.h"
#include "secret/sweep.h"

#include <jansson.h>

/* {0} knows no secrets of ours, but does know the shapes that secrets have. */
struct redactor {
    struct list secrets;
    struct shape *shapes; /* Compiled on first use. */
};

void redactor_release(struct redactor *redactor);

/* Learns the secrets that are at hand in the configuration, and the key of model, unless NULL. */
void redactor_learn(struct redactor *redactor, const struct config *config,
                    const struct config_section *model);

/* Learns the variables named like secrets: a command may print an agent's key with no name by it.
 */
void redactor_learn_environment(struct redactor *redactor);

/*
 * At most limit bytes, cut after redacting so that no half of a secret is left. The caller frees
 * it.
 */
char *redact(struct redactor *redactor, const char *text, size_t limit);

/* A copy with each string redacted, whole. The keys of objects are not looked at. */
json_t *redact_tree(struct redactor *redactor, const json_t *tree);

/* In each, 0 is no bound. What is over one is left out. */
struct redact_bounds {
    size_t text;      /* Bytes of one string. */
    size_t items;     /* Of one array. */
    size_t total;     /* Bytes in all, roughly. */
    int64_t deadline; /* By clock_elapsed. */
    bool checks_keys; /* Redacts them too, and blanks the members that are named like secrets. */
};

json_t *redact_tree_within(struct redactor *redactor, const json_t *tree,
                           struct redact_bounds bounds);
