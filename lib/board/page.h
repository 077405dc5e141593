/* The board's pages. Each is a template, and a function that gathers what the template shows. */
#pragma once

#include "board/visit.h"
#include "view/board.h"

/* Adds members to visit->page. Fails with EX_NOINPUT if the address names nothing. */
typedef bool page_filler(const struct visit *visit, struct error *error);

struct page {
    const char *name; /* Its address. */
    const char *template;
    const char *title;
    const char *section; /* Of the navigation. */
    page_filler *fill;
    bool reloads; /* It has no box to type in, so a browser with no script may just reload it. */
};

/* Makes the tables that pages read, if their own programs have not run yet. */
bool pages_prepare(struct ledger *ledger, struct error *error);

/* NULL if there is none. */
const struct page *page_find(const char *name);

bool page_fill(const struct page *page, const struct visit *visit, struct error *error);

/* Each is in the page_*.c that bears the name of its templates' file. */
page_filler page_inbox, page_episode, page_silences;
page_filler page_runs, page_run, page_work;
page_filler page_approvals, page_fix;
page_filler page_judge;
page_filler page_knowledge, page_runbook, page_draft;
page_filler page_audit, page_record, page_system;

/* As view_board. It keeps the counts of what waits, which every page shows and a storm makes dear.
 */
bool page_view_board(const struct visit *visit, const struct board_query *query, json_t **board,
                     struct error *error);

/* The parameter "before": where a list goes on from. */
int64_t page_before(const struct visit *visit);

/* Appends the proposals that wait, or the newest of the others, each with its "state". */
bool page_waiting_fixes(const struct visit *visit, json_t *fixes, struct error *error);
bool page_other_fixes(const struct visit *visit, int64_t most, json_t *fixes, struct error *error);

/* Leaves a new reference to the proposal as it now stands, or NULL if there is none of that id. */
bool page_load_fix(const struct visit *visit, const char *id, json_t **fix, struct error *error);
