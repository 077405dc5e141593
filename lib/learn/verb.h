/* What the verbs "memory", "runbook" and "distill" share. */
#pragma once

#include "learn/learn.h"
#include "learn/revision.h"

/* A table of them ends in an empty row. The first is what is done when no word is given. */
struct subverb {
    const char *name;
    const char *synopsis;
    size_t least, most;
    bool (*run)(const struct learner *learner, struct error *error); /* With the words after it. */
};

bool verb_choose(const struct learner *learner, const char *verb, const struct subverb *table,
                 struct error *error);

/* The name of the user who runs us, for a record. The caller frees it. */
char *verb_actor(void);

/* Makes a change as the user who runs us, commits it and prints it. detail may be NULL. */
typedef bool verb_change(const struct reviser *reviser, const char *target, const char *detail,
                         struct error *error);
bool verb_revise(const struct learner *learner, verb_change *change, const char *target,
                 const char *detail, struct error *error);
