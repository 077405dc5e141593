/* Investigations, and the work board. */
#include "board/page.h"

#include "approve/fixes.h"
#include "base/text.h"
#include "board/chart.h"
#include "notify/survey.h"
#include "probe/calls.h"
#include "run/dossier.h"
#include "view/search.h"

enum { MOST_OPEN = 40, MOST_LISTED = 25, MOST_FINISHED = 10, MOST_LETTERS = 30 };

static struct queue queue_of(const struct visit *visit) {
    return (struct queue){visit->ledger, visit->config};
}

static bool add_summary(const struct visit *visit, const char *id, json_t *runs,
                        struct error *error) {
    const struct queue queue = queue_of(visit);
    AUTO_DOSSIER dossier = {0};
    if (!dossier_skim(&queue, id, &dossier, error))
        return false;
    /* A report may outlive its run's row, or have come from another node. */
    json_t *summary = json_incref(dossier.summary);
    if (*field_text(summary, "title") == '\0' && dossier.report != NULL) {
        field_copy(summary, dossier.report, "title");
        field_copy(summary, dossier.report, "episode");
        field_copy(summary, dossier.report, "at");
    }
    json_array_append_new(runs, summary);
    return true;
}

static bool list_open(const struct visit *visit, json_t *runs, struct error *error) {
    const struct queue queue = queue_of(visit);
    AUTO_LIST ids = {0};
    bool listed = queue_list(&queue, 0, &ids, error);
    for (size_t i = 0; listed && i < ids.count && i < MOST_OPEN; i++)
        listed = add_summary(visit, ids.items[i], runs, error);
    field_set_integer(visit->page, "more_open", (int64_t)(ids.count - json_array_size(runs)));
    return listed;
}

static bool list_reported(const struct visit *visit, int64_t most, json_t *runs,
                          struct error *error) {
    json_auto_t *found = NULL;
    json_t *report;
    size_t i;
    if (!view_records(visit->ledger, &(struct search){.kinds = "report"}, page_before(visit), most,
                      &found, error))
        return false;
    json_array_foreach (json_object_get(found, "records"), i, report) {
        if (json_object_get(report, "part_of") == NULL &&
            !add_summary(visit, field_text(report, "id"), runs, error))
            return false;
    }
    field_copy(visit->page, found, "next");
    return true;
}

bool page_runs(const struct visit *visit, struct error *error) {
    json_t *runs = visit_array(visit, "runs");
    return (page_before(visit) > 0 || list_open(visit, runs, error)) &&
           list_reported(visit, MOST_LISTED, runs, error);
}

static bool add_thread(const struct visit *visit, const struct run *run, struct error *error) {
    const struct queue queue = queue_of(visit);
    struct id newest;
    if (!queue_newest(&queue, run->thread.text, &newest, error))
        return false;
    if (!text_is(newest.text, run->id.text))
        field_set_text(visit->page, "newest", newest.text);
    json_object_set_new(visit->page, "may_follow", json_boolean(run->id.text[0] != '\0'));
    return true;
}

static void add_calls(const struct visit *visit, json_t *calls) {
    json_t *call;
    size_t i;
    json_array_foreach (calls, i, call) {
        AUTO_FREE char *summary = call_summary(call);
        field_set_text(call, "summary", summary);
    }
    field_set_integer(visit->page, "span_ms", chart_waterfall(calls));
    json_object_set(visit->page, "calls", calls);
}

bool page_run(const struct visit *visit, struct error *error) {
    const struct queue queue = queue_of(visit);
    const char *id = field_text(visit->query, "id");
    AUTO_RUN run = {0};
    AUTO_DOSSIER dossier = {0};
    json_auto_t *fix = NULL;
    if (!queue_load(&queue, id, &run, error) || !dossier_load(&queue, id, &dossier, error) ||
        !page_load_fix(visit, field_text(dossier.proposal, "id"), &fix, error))
        return false;
    if (run.id.text[0] == '\0' && dossier.report == NULL)
        return fail(error, EX_NOINPUT, "the ledger has no such investigation");
    if (run.id.text[0] == '\0')
        json_object_update(dossier.summary, dossier.report);
    json_object_update_new(visit->page, json_pack("{s:O, s:O?, s:O?}", "run", dossier.summary,
                                                  "report", dossier.report, "fix", fix));
    add_calls(visit, dossier.calls);
    return add_thread(visit, &run, error);
}

static const char *column_of(const json_t *item) {
    const char *state = field_text(item, "state");
    if (text_among(state, "waiting interrupted folded parked dead"))
        return "queued";
    return text_among(state, "running executed provisional") ? "running" : "finished";
}

static void deal(const struct visit *visit, const json_t *items) {
    json_t *item;
    size_t i;
    json_array_foreach (items, i, item) {
        json_t *column = json_object_get(visit->page, column_of(item));
        size_t place = 0; /* Newest first; times in this form sort as text. */
        while (place < json_array_size(column) &&
               strcmp(field_text(json_array_get(column, place), "at"), field_text(item, "at")) >= 0)
            place++;
        json_array_insert(column, place, item);
    }
}

/* A fix may be under way for longer than the newest few go back. */
static bool list_fixes(const struct visit *visit, json_t *fixes, struct error *error) {
    AUTO_LIST unsettled = {0};
    json_auto_t *recent = json_array();
    json_t *other;
    size_t i;
    if (!page_waiting_fixes(visit, fixes, error) ||
        !fixes_unsettled(visit->ledger, &unsettled, error) ||
        !page_other_fixes(visit, MOST_FINISHED, recent, error))
        return false;
    for (i = 0; i < unsettled.count && i < MOST_OPEN; i++) {
        json_auto_t *fix = NULL;
        if (!page_load_fix(visit, unsettled.items[i], &fix, error))
            return false;
        json_array_append(fixes, fix);
    }
    json_array_foreach (recent, i, other) {
        if (!list_has(&unsettled, field_text(other, "id")))
            json_array_append(fixes, other);
    }
    return true;
}

bool page_work(const struct visit *visit, struct error *error) {
    json_auto_t *items = json_array();
    if (!list_open(visit, items, error) || !list_reported(visit, MOST_FINISHED, items, error) ||
        !list_fixes(visit, items, error) ||
        !survey_newest(visit->ledger, MOST_LETTERS, items, error))
        return false;
    visit_array(visit, "queued");
    visit_array(visit, "running");
    visit_array(visit, "finished");
    deal(visit, items);
    return true;
}
