#include "run/job.h"

#include "agent/agent.h"
#include "agent/limits.h"
#include "base/stop.h"
#include "config/work.h"
#include "engine/engine.h"
#include "learn/learn.h"
#include "patrol/patrol.h"
#include "plan/plan.h"
#include "probe/shelf.h"
#include "probe/walk.h"
#include "team/team.h"
#include "json/field.h"

static bool follow_runbook(struct job *job, struct error *error) {
    struct inquiry *inquiry = &job->inquiry;
    AUTO_LIST faults = {0};
    bool walked;
    if (!patrol_walk(inquiry, &walked, error))
        return false;
    if (walked)
        return true;
    inquiry_wait(inquiry, "the runbook's checks");
    runbook_choose(&job->runbook, inquiry->config, inquiry->event, &faults);
    for (size_t i = 0; i < faults.count; i++) {
        complain("%s", faults.items[i]);
        tree_append(inquiry->unknown, "Whether a broken runbook applies: %s", faults.items[i]);
    }
    if (job->runbook.name != NULL)
        return walk_runbook(inquiry, &job->runbook, error);
    if (!probe_has_model(inquiry->config))
        inquiry_settle(inquiry, faults.count > 0 ? "failed" : "done",
                       "Nothing was checked: no runbook is for this alert, and no model was used.");
    return true;
}

/* Walks the runbook, and sets *spared if what is known by then leaves nothing for a model. */
static bool go_without_model(struct job *job, bool *spared, struct error *error) {
    const bool has_model = probe_has_model(job->inquiry.config);
    /* A plan is no alert, and a model's follow-up has the runbook's calls already. */
    if (job->request != NULL || (job->earlier != NULL && has_model))
        return true;
    if (!follow_runbook(job, error))
        return false;
    /* What is known of one alert does not answer a question, or cover the rest of a burst. */
    return job->run.question != NULL || (job->members.count > 1 && has_model) ||
           learn_spares_model(&job->inquiry, &job->runbook, spared, error);
}

static void note_what_steers(struct inquiry *inquiry, const json_t *runbooks) {
    json_t *digests = json_object(), *runbook;
    size_t i;
    json_array_foreach (runbooks, i, runbook)
        field_set_text(digests, field_text(runbook, "name"), field_text(runbook, "digest"));
    json_object_set_new(inquiry->details, "digests",
                        json_pack("{s:n, s:n, s:n, s:n, s:o, s:{}}", "prompt", "methodology",
                                  "memory", "policy", "runbooks", digests, "roles"));
}

static bool hand_to_model(struct inquiry *inquiry, const struct assignment *assignment,
                          struct error *error) {
    if (engine_is_chosen(inquiry->config))
        return engine_investigate(inquiry, assignment, error);
    return limits_are_for_team(inquiry->config) && assignment->request == NULL
               ? team_investigate(inquiry, assignment, error)
               : agent_investigate(inquiry, assignment, error);
}

static bool ask_model(struct job *job, const json_t *runbooks, struct error *error) {
    struct inquiry *inquiry = &job->inquiry;
    json_auto_t *progress = inquiry_findings(inquiry), *related = json_copy(job->members.events);
    json_array_remove(related, 0);
    const struct assignment assignment = {.thread = job->run.thread.text,
                                          .question = job->run.question,
                                          .earlier = job->earlier,
                                          .related = related,
                                          .alerts = job->members.count,
                                          .runbooks = runbooks,
                                          .instructions = job->instructions,
                                          .request = job->request};
    return queue_save_progress(&job->site->queue, job->run.id.text, progress, error) &&
           ledger_commit(inquiry->ledger, error) && hand_to_model(inquiry, &assignment, error);
}

bool job_investigate(struct job *job, struct error *error) {
    struct inquiry *inquiry = &job->inquiry;
    const bool has_model = probe_has_model(inquiry->config);
    json_auto_t *runbooks = runbook_catalogue(inquiry->config);
    json_t *posture = NULL;
    struct error fault;
    note_what_steers(inquiry, runbooks);
    if (config_is_work_node(inquiry->config)) {
        if (!plan_admit(inquiry, &job->instructions, &job->request, error))
            return false;
        if (job->request == NULL)
            return true;
    }
    inquiry_wait(inquiry, "proving the sandbox");
    if (!venue_open(&job->venue, inquiry->config, &posture, &fault)) {
        if (!stop_requested())
            inquiry_settle(inquiry, "refused", "%s", fault.message);
        return true;
    }
    json_object_set_new(inquiry->details, "posture", posture);
    if (job->run.question != NULL && !has_model)
        inquiry_note_unknown(inquiry,
                             "The answer to the question itself, which needs [probe] model.");
    bool spared = false;
    if (!go_without_model(job, &spared, error))
        return false;
    return !has_model || spared || patrol_found_nothing(inquiry) || stop_requested() ||
           ask_model(job, runbooks, error);
}
