#include "run/dossier.h"

#include "ledger/query.h"
#include "ledger/store.h"
#include "probe/report.h"
#include "record/record.h"
#include "run/case.h"
#include "json/field.h"

void dossier_release(struct dossier *dossier) {
    json_decref(dossier->summary);
    json_decref(dossier->report);
    json_decref(dossier->proposal);
    json_decref(dossier->calls);
}

static const char *state_of(const struct queue *queue, const struct run *run,
                            const json_t *report) {
    if (!run->open)
        return field_is(report, "ended_by", "recovery") ? "dropped"
               : field_is(report, "ended_by", "stop")   ? "stopped"
                                                        : field_text(report, "outcome");
    if (run->attempts == 0)
        return "waiting";
    return queue_is_claimed(queue, run->thread.text) ? "running" : "interrupted";
}

static bool load(const struct queue *queue, const char *id, bool skims, struct dossier *dossier,
                 struct error *error) {
    static const char *const reported[] = {"outcome", "conclusion", "duration_ms", "cost_usd"};
    static const char *const billed[] = {"model_calls", "tool_calls", "tokens"};
    AUTO_RUN run = {0};
    AUTO_MEMBERS members = {0};
    dossier->calls = json_array();
    if (!queue_load(queue, id, &run, error) ||
        !case_members(queue, run.thread.text, &members, error) ||
        !store_load(queue->ledger, "report", id, &dossier->report, error) ||
        (!(skims && dossier->report != NULL) &&
         !query_linked(queue->ledger, "call", id, dossier->calls, error)) ||
        !store_load(queue->ledger, "proposal", id_derive(id, "proposal").text, &dossier->proposal,
                    error))
        return false;
    json_t *summary = dossier->summary = record_following("run", id, run.event);
    field_set_text(summary, "at", time_format(run.queued_at).text);
    field_set_text(summary, "state", state_of(queue, &run, dossier->report));
    field_set_text(summary, "question", run.question);
    field_set_text(summary, "follows", run.previous.text[0] != '\0' ? run.previous.text : NULL);
    field_copy(summary, run.event, "task");
    field_set_integer(summary, "alerts", members.count);
    json_object_update_new(summary, report_bill(dossier->calls));
    for (size_t i = 0; i < COUNT(reported); i++)
        field_copy(summary, dossier->report, reported[i]);
    for (size_t i = 0; skims && i < COUNT(billed); i++)
        field_copy(summary, dossier->report, billed[i]);
    return true;
}

bool dossier_load(const struct queue *queue, const char *id, struct dossier *dossier,
                  struct error *error) {
    return load(queue, id, false, dossier, error);
}

bool dossier_skim(const struct queue *queue, const char *id, struct dossier *dossier,
                  struct error *error) {
    return load(queue, id, true, dossier, error);
}
