/* What the model is told before it starts. Everything is read afresh for each run. */
#pragma once

#include "probe/inquiry.h"

enum { BRIEF_QUESTION_LIMIT = 64 * 1024 };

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

/* The parts of those, for the prompts of other roles. Some add nothing if there is nothing to say.
 */
void brief_add_ground_rules(struct buffer *system);
void brief_add_runbooks(struct buffer *system, struct inquiry *inquiry,
                        const struct assignment *assignment);
void brief_add_scene(struct buffer *out, struct inquiry *inquiry,
                     const struct assignment *assignment);
void brief_add_question(struct buffer *out, struct inquiry *inquiry, const char *question);
void brief_add_runbook_findings(struct buffer *out, struct inquiry *inquiry);
void brief_add_fix_rules(struct buffer *out, struct inquiry *inquiry);

/*
 * What commands printed, and none of any agent's words. Where there is too much, the latest is
 * kept. A call that one of the observations cites is always there; observed may be NULL.
 */
void brief_add_evidence(struct buffer *out, const struct inquiry *inquiry, const json_t *observed);

/* How much of a call's output a model is shown. */
size_t brief_output_limit(const struct config *config);
