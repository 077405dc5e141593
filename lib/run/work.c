#include "run/work.h"

#include "agent/limits.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/user.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "probe/casefile.h"
#include "probe/report.h"
#include "run/job.h"
#include "json/field.h"

#include <stdlib.h>
#include <unistd.h>

/* The model's own deadline comes first, so that its breaker learns of a server that hangs. */
#define DEADLINE_GRACE SECOND

enum { MOST_ATTEMPTS = 3, STOP_POLL = 100, QUESTION_LIMIT = 2000 };

static void job_release(struct job *job) {
    inquiry_release(&job->inquiry);
    venue_release(&job->venue);
    free(job->instructions);
    free(job->request);
    runbook_release(&job->runbook);
    json_decref(job->earlier);
    members_release(&job->members);
    run_release(&job->run);
}

bool work_prepare(struct ledger *ledger, struct error *error) {
    return cases_prepare(ledger, error) && casefile_prepare(ledger, error);
}

static bool is_overdue(const struct job *job) {
    return clock_elapsed() - job->inquiry.started_at > job->time_limit + DEADLINE_GRACE;
}

static bool must_stop(void *context) {
    struct job *job = context;
    if (job->run.stopped_by.text[0] == '\0' && clock_elapsed() - job->looked_at >= STOP_POLL) {
        job->looked_at = clock_elapsed();
        job->run.stopped_by = queue_stopped_by(&job->site->queue, job->run.id.text);
    }
    return job->run.stopped_by.text[0] != '\0' || is_overdue(job);
}

/* Labels go on from where the thread left off. What an abandoned attempt saw is not shown again. */
static bool recall_calls(struct job *job, struct error *error) {
    struct inquiry *inquiry = &job->inquiry;
    AUTO_RUN earlier = {0};
    for (struct id id = job->run.id; id.text[0] != '\0'; id = earlier.previous) {
        json_auto_t *calls = json_array();
        if (!query_linked(inquiry->ledger, "call", id.text, calls, error) ||
            !queue_load(&job->site->queue, id.text, &earlier, error))
            return false;
        for (size_t i = json_array_size(calls); i > 0; i--) {
            json_t *call = json_array_get(calls, i - 1);
            inquiry->labels += *field_text(call, "label") != '\0';
            if (*field_text(call, "label") != '\0' && !text_is(id.text, job->run.id.text))
                json_array_insert(inquiry->calls, 0, call);
        }
    }
    return true;
}

/* Returns false if the run is to stay queued, since it is the program that is stopping. */
static bool account_for_stop(struct job *job) {
    struct inquiry *inquiry = &job->inquiry;
    AUTO_FREE char *user = user_name(getuid());
    const char *actor = job->run.stopped_by.text[0] != '\0'       ? job->run.stopped_by.text
                        : stop_requested() && job->site->attended ? user
                                                                  : NULL;
    AUTO_FREE char *why = actor != NULL ? xformat("%s stopped it", actor)
                                        : xformat("it passed its limit of %s ([probe] deadline)",
                                                  duration_format(job->time_limit).text);
    if (json_object_get(inquiry->details, "ended_by") != NULL ||
        json_object_get(inquiry->details, "model") != NULL)
        return true;
    if (actor != NULL || is_overdue(job))
        inquiry_cut_short(inquiry, actor != NULL ? "stop" : "deadline", why);
    return actor != NULL || is_overdue(job) || !stop_requested();
}

static bool was_interrupted(const struct job *job) {
    return job->run.progress != NULL || job->run.attempts >= MOST_ATTEMPTS;
}

static void settle_interrupted(struct job *job) {
    struct inquiry *inquiry = &job->inquiry;
    inquiry_restore(inquiry, job->run.progress);
    inquiry_cut_short(inquiry, "interruption",
                      job->run.progress != NULL
                          ? "hook-probe was killed or shut down, and does not pay for a run twice. "
                            "\"hook-probe follow\" takes it up from where it was"
                          : "it was interrupted three times, and was given up");
    /* A call that was under way may have been billed. */
    if (job->run.progress != NULL)
        json_object_set_new(inquiry->details, "cost_usd", json_null());
    field_set_integer(inquiry->details, "duration_ms", 0);
}

static void drop(struct job *job) {
    inquiry_settle(&job->inquiry, "refused",
                   "The investigation was dropped: %s ended while it waited in the queue.",
                   job->members.count > 1 ? "all of its alerts" : "the alert");
    field_set_text(job->inquiry.details, "ended_by", "recovery");
    field_set_text(job->inquiry.details, "held", "ended");
}

static bool describe_case(struct job *job, struct error *error) {
    struct inquiry *inquiry = &job->inquiry;
    AUTO_MEMBERS members = {0}; /* Again, since more may have joined. */
    if (!ledger_begin(inquiry->ledger, error) ||
        !case_members(&job->site->queue, job->run.thread.text, &members, error))
        return false;
    if (members.count > 1) {
        field_set_integer(inquiry->details, "alerts", members.count);
        json_object_set(inquiry->details, "episodes", members.episodes);
    }
    if (members.count > 1 && inquiry->runbook != NULL &&
        json_object_get(inquiry->details, "model") == NULL)
        tree_append(
            inquiry->unknown,
            "Whether all %lld alerts of this burst share a cause: the checks were for the first.",
            (long long)members.count);
    AUTO_FREE char *left_out = venue_left_out(&job->venue, inquiry->config, members.events);
    if (left_out != NULL)
        inquiry_note_unknown(inquiry, left_out);
    if (job->run.question != NULL) {
        AUTO_FREE char *question = redact(&inquiry->redactor, job->run.question, QUESTION_LIMIT);
        field_set_text(inquiry->details, "question", question);
    }
    if (job->earlier != NULL)
        field_set_text(inquiry->details, "follows", job->run.previous.text);
    if (job->site->needs_no_card)
        field_set_text(inquiry->details, "held", "asked");
    return true;
}

static bool finish(struct job *job, struct error *error) {
    const struct queue *queue = &job->site->queue;
    json_auto_t *records = json_array();
    const json_t *report;
    if (!describe_case(job, error) || !report_make(&job->inquiry, records, &report, error))
        return false;
    for (size_t i = 0; i < json_array_size(records); i++) {
        if (!store_tree(queue->ledger, json_array_get(records, i), error))
            return false;
    }
    if ((field_integer(report, "tool_calls") > 0 && !casefile_add(queue->ledger, report, error)) ||
        !queue_finish(queue, job->run.id.text, error) ||
        !case_close(queue, job->run.thread.text, error) || !ledger_commit(queue->ledger, error))
        return false;
    for (size_t i = 0; i < json_array_size(records); i++)
        job->site->onlooker->see(json_array_get(records, i));
    return true;
}

/* If the alert that opened the case has ended, the run is about the first that has not. */
static bool take_up(struct job *job, struct error *error) {
    const struct queue *queue = &job->site->queue;
    if (!case_members(queue, job->run.thread.text, &job->members, error) ||
        !store_load(queue->ledger, "report", job->run.previous.text, &job->earlier, error))
        return false;
    if (job->run.progress == NULL && json_array_size(job->members.events) > 0) {
        json_decref(job->run.event);
        job->run.event = json_incref(json_array_get(job->members.events, 0));
    }
    venue_choose(&job->venue, queue->config, job->run.event);
    job->time_limit = limits_for(queue->config, job->run.event).time;
    job->inquiry = (struct inquiry){.ledger = queue->ledger,
                                    .config = queue->config,
                                    .onlooker = job->site->onlooker,
                                    .event = job->run.event,
                                    .id = job->run.id,
                                    .venue = &job->venue};
    inquiry_start(&job->inquiry);
    return recall_calls(job, error) && queue_count_attempt(queue, &job->run, error) &&
           ledger_commit(queue->ledger, error);
}

bool work_on(const struct worksite *site, const char *id, struct error *error) {
    AUTO(job_release)
    struct job job = {.site = site};
    if (!queue_load(&site->queue, id, &job.run, error))
        return false;
    if (!job.run.open)
        return true; /* Another finished it between our look and our claim. */
    if (!take_up(&job, error))
        return false;
    if (was_interrupted(&job)) {
        settle_interrupted(&job);
    } else if (job.members.firing == 0 && job.run.question == NULL) {
        drop(&job);
    } else if (job.run.stopped_by.text[0] == '\0') {
        stop_also_when(must_stop, &job);
        const bool stored = job_investigate(&job, error);
        stop_also_when(NULL, NULL);
        if (!stored)
            return false;
    }
    return !account_for_stop(&job) || finish(&job, error);
}

static bool work_all(const struct worksite *site, struct error *error) {
    while (!stop_requested()) {
        AUTO_CLAIM claim = CLAIM_NONE;
        struct id id;
        if (!queue_claim_next(&site->queue, &claim, &id, error))
            return false;
        if (!claim_held(&claim))
            break;
        if (!work_on(site, id.text, error))
            return false;
    }
    return true;
}

bool work_drain(const struct worksite *site, const char *lane, struct error *error) {
    const struct config *config = site->queue.config;
    AUTO_FREE char *lane_name = xformat("%s %s", lane, config->path);
    for (bool waiting = true; waiting && !stop_requested();) {
        AUTO_CLAIM place = CLAIM_NONE;
        AUTO_CLAIM next = CLAIM_NONE;
        struct id id;
        if (!claim_try(&place, config->state, "investigator", lane_name, error))
            return false;
        if (!claim_held(&place))
            break;
        if (!work_all(site, error))
            return false;
        /* One more look after letting go, for work whose own worker found the lane taken. */
        claim_release(&place);
        if (!queue_claim_next(&site->queue, &next, &id, error))
            return false;
        waiting = claim_held(&next);
    }
    return true;
}
