/* What the judge asks a model, and what it makes of the answer. */
#pragma once

#include "model/asker.h"

#define DEFAULT_DEADLINE (10 * SECOND)

enum { DEFAULT_PARALLEL = 16 };

/* An asker that is set up to judge alerts. */
struct triage {
    struct asker asker;
    char *system;
    int64_t deadline;
    size_t parallel;
};

/* The [judge] section must name a model. */
bool triage_start(struct triage *triage, struct ledger *ledger, const struct config *config,
                  const char *who, struct error *error);
void triage_release(struct triage *triage);

/* The question about one event: redacted, cut to size and fenced. The caller frees it. */
char *triage_question(struct triage *triage, const json_t *event);

/* A new verdict from an ask that was answered, with what no model may decide put right. */
json_t *triage_verdict(const struct triage *triage, const json_t *event, const struct ask *ask);
