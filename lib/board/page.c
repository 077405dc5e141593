#include "board/page.h"

#include "approve/fixes.h"
#include "approve/freeze.h"
#include "base/text.h"
#include "judge/ruling.h"
#include "judge/silence.h"
#include "run/case.h"

#include <stdlib.h>

static const struct page pages[] = {
    {"", "inbox", "Inbox", "inbox", page_inbox, true},
    {"episode", "episode", "Episode", "inbox", page_episode, false},
    {"approvals", "approvals", "Approvals", "approvals", page_approvals, true},
    {"fix", "fix", "Proposed fix", "approvals", page_fix, false},
    {"investigations", "runs", "Investigations", "runs", page_runs, true},
    {"investigation", "run", "Investigation", "runs", page_run, false},
    {"work", "work", "Work", "work", page_work, true},
    {"judge", "judge", "Judge", "judge", page_judge, false},
    {"silences", "silences", "Silences", "silences", page_silences, false},
    {"knowledge", "knowledge", "Knowledge", "knowledge", page_knowledge, false},
    {"runbook", "runbook", "Runbook", "knowledge", page_runbook, false},
    {"draft", "draft", "Draft runbook", "knowledge", page_draft, false},
    {"audit", "audit", "Audit", "audit", page_audit, false},
    {"record", "record", "Record", "audit", page_record, false},
    {"system", "system", "System", "system", page_system, true},
    {"more", "more", "More", "more", NULL, false},
};

bool pages_prepare(struct ledger *ledger, struct error *error) {
    return fixes_prepare(ledger, error) && silences_prepare(ledger, error) &&
           rulings_prepare(ledger, error) && cases_prepare(ledger, error);
}

const struct page *page_find(const char *name) {
    for (size_t i = 0; i < COUNT(pages); i++) {
        if (text_is(pages[i].name, name))
            return &pages[i];
    }
    return NULL;
}

bool page_view_board(const struct visit *visit, const struct board_query *query, json_t **board,
                     struct error *error) {
    if (!view_board(visit->ledger, visit->config, query, board, error))
        return false;
    field_copy(visit->page, *board, "waiting");
    return true;
}

static bool add_waiting(const struct visit *visit, struct error *error) {
    json_auto_t *waiting = NULL;
    if (json_object_get(visit->page, "waiting") != NULL)
        return true;
    if (!view_waiting(visit->ledger, visit->config, &waiting, error))
        return false;
    field_copy(visit->page, waiting, "waiting");
    return true;
}

bool page_fill(const struct page *page, const struct visit *visit, struct error *error) {
    struct error frozen;
    if (!freeze_check(visit->ledger, &frozen))
        field_set_text(visit->page, "frozen", frozen.message);
    const bool filled = page->fill == NULL || page->fill(visit, error);
    return add_waiting(visit, error) && filled; /* "Not found" has its badges too. */
}

int64_t page_before(const struct visit *visit) {
    const int64_t before = strtoll(field_text(visit->query, "before"), NULL, 10);
    return before > 0 ? before : 0;
}
