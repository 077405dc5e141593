/* Approvals: the fixes that wait, and the one page on which each is decided. */
#include "board/page.h"

#include "approve/decision.h"
#include "approve/display.h"
#include "base/text.h"
#include "ledger/latest.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "record/proposal.h"
#include "view/search.h"

enum { MOST_WAITING = 50, MOST_DECIDED = 20 };

/* Sets the member of that name to the last record of the kind that is about this fix. */
static bool add_sequel(const struct visit *visit, json_t *fix, const char *kind,
                       struct error *error) {
    json_auto_t *records = json_array();
    const char *link = field_text(fix, *field_text(fix, "episode") != '\0' ? "episode" : "id");
    json_t *record;
    size_t i;
    json_object_del(fix, kind);
    if (!query_linked(visit->ledger, kind, link, records, error))
        return false;
    json_array_foreach (records, i, record) {
        if (field_is(record, "proposal", field_text(fix, "id")))
            json_object_set(fix, kind, record);
    }
    return true;
}

/* Whatever rule allows a step, and whom it runs as, are put beside the step. */
static void spread_notes(json_t *fix) {
    json_t *rows = json_array(), *step;
    size_t i;
    json_array_foreach (json_object_get(fix, "steps"), i, step)
        json_array_append_new(rows,
                              json_pack("{s:O, s:O?, s:O?}", "step", step, "rule",
                                        json_array_get(json_object_get(fix, "allowed_by"), i),
                                        "user", json_array_get(json_object_get(fix, "users"), i)));
    json_object_set_new(fix, "rows", rows);
}

/* The digest that the form sends is worked out from the steps that the page shows. */
static bool describe(const struct visit *visit, const json_t *proposal, json_t **fix,
                     struct error *error) {
    const char *standing;
    if (!decision_standing(visit->ledger, proposal, &standing, error))
        return false;
    *fix = display_annotate(visit->config, proposal, standing);
    field_set_text(*fix, "digest", proposal_digest(proposal).text);
    spread_notes(*fix);
    return add_sequel(visit, *fix, "approval", error) &&
           add_sequel(visit, *fix, "execution", error) &&
           add_sequel(visit, *fix, "verification", error);
}

bool page_load_fix(const struct visit *visit, const char *id, json_t **fix, struct error *error) {
    json_auto_t *proposal = NULL;
    return store_load(visit->ledger, "proposal", id, &proposal, error) &&
           (proposal == NULL || describe(visit, proposal, fix, error));
}

bool page_waiting_fixes(const struct visit *visit, json_t *fixes, struct error *error) {
    const struct board_query query = {.filter = BOARD_APPROVALS, .limit = MOST_WAITING};
    json_auto_t *board = NULL;
    json_t *row;
    size_t i;
    if (!page_view_board(visit, &query, &board, error))
        return false;
    json_object_set(visit->page, "more_waiting", json_object_get(board, "next"));
    json_array_foreach (json_object_get(board, "rows"), i, row) {
        json_auto_t *fix = NULL;
        if (!page_load_fix(visit, field_text(row, "proposal"), &fix, error))
            return false;
        if (field_is(fix, "state", "waiting"))
            json_array_append(fixes, fix);
    }
    return true;
}

bool page_other_fixes(const struct visit *visit, int64_t most, json_t *fixes, struct error *error) {
    json_auto_t *found = NULL;
    json_t *proposal;
    size_t i;
    if (!view_records(visit->ledger, &(struct search){.kinds = "proposal"}, page_before(visit),
                      most, &found, error))
        return false;
    json_array_foreach (json_object_get(found, "records"), i, proposal) {
        json_auto_t *fix = NULL;
        if (!describe(visit, proposal, &fix, error))
            return false;
        if (!field_is(fix, "state", "waiting"))
            json_array_append(fixes, fix);
    }
    field_copy(visit->page, found, "next");
    return true;
}

bool page_approvals(const struct visit *visit, struct error *error) {
    return page_waiting_fixes(visit, visit_array(visit, "fixes"), error) &&
           page_other_fixes(visit, MOST_DECIDED, visit_array(visit, "decided"), error);
}

static bool show_fix(const struct visit *visit, const json_t *proposal, struct error *error) {
    json_auto_t *fix = NULL;
    if (!describe(visit, proposal, &fix, error))
        return false;
    json_object_set(visit->page, "fix", fix);
    if (!field_is(fix, "state", "waiting") ||
        decision_may_press(visit->ledger, visit->config, proposal, visit_actor(visit).text, error))
        return true;
    field_set_text(visit->page, "obstacle", error->message);
    struct error cause;
    json_object_set_new(
        visit->page, "may_sign",
        json_boolean(decision_may_approve(visit->ledger, visit->config, proposal, &cause)));
    return error->status == EX_NOPERM;
}

/*
 * An address stands for one proposal, so a refresh can never slip other steps under a finger that
 * is on its way to the button. Only a refusal shows the newer one in its place.
 */
bool page_fix(const struct visit *visit, struct error *error) {
    json_auto_t *proposal = NULL;
    json_auto_t *newer = NULL;
    const char *standing;
    if (!visit_load(visit, "proposal", &proposal, error) ||
        !decision_standing(visit->ledger, proposal, &standing, error) ||
        (text_is(standing, "replaced") &&
         !latest_in_episode(visit->ledger, field_text(proposal, "episode"), "proposal", &newer,
                            error)))
        return false;
    const bool shows_newer = newer != NULL && text_is(visit->request->method, "POST");
    json_object_set_new(visit->page, "changed", json_boolean(shows_newer));
    field_set_text(visit->page, "newer", field_text(newer, "id"));
    return show_fix(visit, shows_newer ? newer : proposal, error);
}
