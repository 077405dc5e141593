#include "proof/walk.h"

#include "base/text.h"
#include "ledger/store.h"

struct audience {
    struct witnesses *witnesses;
    struct teller *teller;
};

static void report(void *context, int64_t position, const char *id, const char *fault) {
    tell_fault(((struct audience *)context)->teller, position, id, "%s", fault);
}

static void pass(void *context, const struct chain_point *point) {
    struct audience *audience = context;
    if (audience->witnesses != NULL)
        witnesses_pass(audience->witnesses, point);
    tell_progress(audience->teller, point->position);
}

bool walk_ledger(struct ledger *ledger, struct witnesses *witnesses, struct kept_since kept_since,
                 struct teller *teller, struct verification *result, struct error *error) {
    const struct verify_order order = {.report = report,
                                       .pass = pass,
                                       .context = &(struct audience){witnesses, teller},
                                       .sums_index = witnesses != NULL,
                                       .kept_since = kept_since};
    const bool walked =
        store_head(ledger, &teller->total, error) && verify_chain(ledger, &order, result, error);
    tell_done(teller);
    return walked;
}

bool walk_outcome(const struct teller *teller, const char *what, struct error *error) {
    return teller->faults == 0 || fail(error, EX_DATAERR, "%s: %lld fault%s", what,
                                       (long long)teller->faults, text_plural(teller->faults));
}

void walk_add_counts(struct buffer *out, json_t *counts) {
    const char *kind, *gap = "";
    json_t *count;
    json_object_foreach (counts, kind, count) {
        buffer_printf(out, "%s%lld ", gap, (long long)json_integer_value(count));
        text_add_visible(out, kind);
        gap = ", ";
    }
}
