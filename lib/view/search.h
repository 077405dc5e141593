/* Stored records, chosen by kind, time, matchers and words. */
#pragma once

#include "config/matcher.h"
#include "ledger/query.h"

/* {0} chooses every record. All that is set must hold. */
struct search {
    const char *kinds; /* With commas or spaces between. */
    const char *words; /* Each must be in some value, in any case; "quotes" keep a phrase whole. */
    const struct matchers *matchers;
    int64_t since; /* By a record's "at", from this time and before that one. */
    int64_t until;
    bool tools; /* In place of kinds: tool calls, intents that no call followed, and executions. */
    bool refused; /* Only what was refused. */
};

/*
 * One page, newest first. before is 0, or the "next" of the page before.
 *   {records: [as stored], next: a number, or null on the last page}
 * One call reads about a megabyte, so a page may be short, or empty, and still have a next.
 */
bool view_records(struct ledger *ledger, const struct search *search, int64_t before, int64_t limit,
                  json_t **page, struct error *error);

/* Visits, oldest first, those stored after *position, which it moves to the end of the chain. */
bool search_forward(struct ledger *ledger, const struct search *search, int64_t *position,
                    line_visitor *visit, void *context, struct error *error);
