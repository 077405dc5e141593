/* Takes secrets out of text that is about to leave for a model, or that a model's server sent. */
#pragma once

#include "config/config.h"

#include <jansson.h>

#define REDACTED "[redacted]"

/* {0} knows no secrets of ours, but does know the shapes that secrets have. */
struct redactor {
    struct list secrets;
    struct shape *shapes; /* Compiled on first use. */
};

void redactor_release(struct redactor *redactor);

/* Learns the secrets that are at hand in the configuration, and the key of model, unless NULL. */
void redactor_learn(struct redactor *redactor, const struct config *config,
                    const struct config_section *model);

/*
 * At most limit bytes, cut after redacting so that no half of a secret is left. The caller frees
 * it.
 */
char *redact(struct redactor *redactor, const char *text, size_t limit);

/* A copy with each string redacted, whole. The keys of objects are not looked at. */
json_t *redact_tree(struct redactor *redactor, const json_t *tree);

/* Whether a label or field of this name holds a secret, whatever its value looks like. */
bool redact_name_is_secret(struct redactor *redactor, const char *name);
