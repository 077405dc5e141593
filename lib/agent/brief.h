/* What the model is told before it starts. Everything is read afresh for each run. */
#pragma once

#include "probe/inquiry.h"

/* What a run is to look into, besides the inquiry's event. */
struct assignment {
    const char *thread;     /* The first run of its conversation. */
    const char *question;   /* A person's, or NULL. */
    const json_t *earlier;  /* The report that it follows, or NULL. */
    const json_t *related;  /* Some of the other events of its case. */
    int64_t alerts;         /* How many the case has in all. */
    const json_t *runbooks; /* As runbook_catalogue gives them. */

    /* On a work node, these take the place of the investigator's instructions and of the alert. */
    const char *instructions;
    const char *request;
};

/*
 * The system prompt, which the caller frees. Adds the digests of the prompt, the methodology and
 * the memory to digests. A file that cannot be read is done without, and noted as unknown.
 */
char *brief_system(struct inquiry *inquiry, const struct assignment *assignment, json_t *digests);

/* The first message of a conversation: the alert, and all the evidence so far. The caller frees it.
 */
char *brief_opening(struct inquiry *inquiry, const struct assignment *assignment);

/* The message that takes up a stored conversation. The caller frees it. */
char *brief_follow_up(struct inquiry *inquiry, const struct assignment *assignment);

/* Adds a call as the model sees it: its label, how it ended, and the head and tail of its output.
 */
void brief_add_result(struct buffer *out, const struct config *config, const json_t *call);
