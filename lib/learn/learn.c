#include "learn/learn.h"

void learn_add_precedents(struct inquiry *inquiry, struct buffer *out) {
    (void)inquiry, (void)out;
}

bool learn_take_suggestions(struct inquiry *inquiry, const char *role, const json_t *lines,
                            struct error *error) {
    (void)inquiry, (void)role, (void)lines, (void)error;
    return true;
}

bool learn_spares_model(struct inquiry *inquiry, const struct runbook *runbook, bool *spared,
                        struct error *error) {
    (void)inquiry, (void)runbook, (void)error;
    *spared = false;
    return true;
}

bool learn_memory_verb(const struct learner *learner, struct error *error) {
    (void)learner;
    return fail(error, EX_UNAVAILABLE, "not built yet");
}

bool learn_runbook_verb(const struct learner *learner, struct error *error) {
    return learn_memory_verb(learner, error);
}

bool learn_distill_verb(const struct learner *learner, const char *report, struct error *error) {
    (void)report;
    return learn_memory_verb(learner, error);
}
