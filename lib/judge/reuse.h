/*
 * Verdicts that were paid for, kept for the alerts that can share them. Using one never renews it.
 */
#pragma once

#include "config/config.h"
#include "ledger/ledger.h"
#include "record/id.h"

#include <jansson.h>

struct reuse {
    struct ledger *ledger;
    int64_t window;
    bool by_rule;
    struct digest_text asked_of; /* The model and the guidance: a change starts afresh. */
};

bool reuse_prepare(struct ledger *ledger, struct error *error);
struct reuse reuse_settings(struct ledger *ledger, const struct config *config);

/* Events with the same key would share a verdict, so they wait on one call. */
struct id reuse_sharing_key(const struct reuse *reuse, const json_t *event, const char *condition);

bool reuse_keep(const struct reuse *reuse, const json_t *event, const char *condition,
                const json_t *verdict, struct error *error);

/* A new verdict, or NULL: by the ai route for the event that paid, else by reuse or rule-reuse. */
bool reuse_find(const struct reuse *reuse, const json_t *event, const char *condition,
                json_t **verdict, struct error *error);

/* Drops the verdict that an event paid for, once a person has said that it was wrong. */
bool reuse_forget(struct ledger *ledger, const char *event, struct error *error);
