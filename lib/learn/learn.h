/* What an investigation takes from earlier ones, and what it may leave for later ones. */
#pragma once

#include "probe/inquiry.h"
#include "probe/runbook.h"

/*
 * Adds the methodology and the memory to a system prompt, and their digests to digests; given a
 * role, only that role's own memory, of at most limit bytes, whose digest is "memory".
 */
void learn_add_notes(struct inquiry *inquiry, const char *role, size_t limit, struct buffer *system,
                     json_t *digests);

/* Adds, for a first message, the earlier investigations of the same condition. */
void learn_add_precedents(struct inquiry *inquiry, struct buffer *out);

/* Takes, in the open batch, the "remember" member of a model's answer. role may be NULL. */
bool learn_take_suggestions(struct inquiry *inquiry, const char *role, const json_t *lines,
                            struct error *error);

/*
 * After the ordinary runbook was walked: tries the distilled ones, and says whether the answer now
 * stands with no model. If so it notes why.
 */
bool learn_spares_model(struct inquiry *inquiry, const struct runbook *runbook, bool *spared,
                        struct error *error);

/* The verbs. words ends in NULL, and holds what followed the verb, or its RUN. */
struct learner {
    struct ledger *ledger; /* NULL if there is none yet. */
    const struct config *config;
    char *const *words;
    bool text;
};
bool learn_memory_verb(const struct learner *learner, struct error *error);
bool learn_runbook_verb(const struct learner *learner, struct error *error);
bool learn_distill_verb(const struct learner *learner, const char *report, struct error *error);
