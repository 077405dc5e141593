/*
 * A rehearsal has a scratch ledger, so nothing that reads the real one can take it for a finding.
 * Its records may still be piped on, so each says what it is, and none names the real condition.
 */
#include "run/rehearse.h"

#include "config/work.h"
#include "engine/replay.h"
#include "ledger/scratch.h"
#include "probe/report.h"
#include "run/request.h"
#include "json/field.h"

static bool load_recorded(const struct queue *queue, const char *typed, struct run *run,
                          struct dossier *recorded, struct error *error) {
    struct id id;
    if (config_is_work_node(queue->config))
        return fail(error, EX_CONFIG,
                    "a work node rehearses nothing, since its commands can write");
    if (!request_find(queue, typed, &id, error) || !queue_load(queue, id.text, run, error) ||
        !dossier_load(queue, id.text, recorded, error))
        return false;
    if (run->open)
        return fail(error, EX_TEMPFAIL, "%s has not reported yet", id.text);
    return recorded->report != NULL || fail(error, EX_NOINPUT, "%s has been pruned", id.text);
}

static bool perform(struct inquiry *inquiry, struct venue *venue, const struct dossier *recorded,
                    struct error *error) {
    json_t *posture = NULL;
    struct error fault;
    json_object_update_new(inquiry->details,
                           json_pack("{s:b, s:s, s:s, s:s, s:s}", "rehearsal", true, "held",
                                     "rehearsal", "engine", "replay", "replays",
                                     field_text(recorded->report, "id"), "method",
                                     "a rehearsal, made without a model"));
    inquiry_wait(inquiry, "proving the sandbox");
    if (!venue_open(venue, inquiry->config, &posture, &fault)) {
        inquiry_settle(inquiry, "refused", "The rehearsal was not held. %s", fault.message);
        return true;
    }
    json_object_set_new(inquiry->details, "posture", posture);
    if (recorded->proposal != NULL)
        tree_append(inquiry->unknown,
                    "Whether the recorded fix, %s, would work: a rehearsal proposes nothing.",
                    field_text(recorded->proposal, "id"));
    return replay_investigate(inquiry, recorded->report, recorded->calls, error);
}

static bool describe(struct inquiry *inquiry, struct dossier *rehearsal, struct error *error) {
    json_auto_t *records = json_array();
    const json_t *report;
    if (!report_make(inquiry, records, &report, error))
        return false;
    rehearsal->report = json_deep_copy(report);
    json_object_del(rehearsal->report, "fingerprint");
    json_object_del(rehearsal->report, "event");
    rehearsal->summary = json_copy(rehearsal->report);
    field_set_text(rehearsal->summary, "state", "rehearsed and not stored");
    rehearsal->calls = json_incref(inquiry->calls);
    return true;
}

bool rehearse_run(const struct worksite *site, const char *typed, struct dossier *rehearsal,
                  struct error *error) {
    const struct config *config = site->queue.config;
    AUTO_RUN run = {0};
    AUTO_DOSSIER recorded = {0};
    AUTO_LEDGER *scratch = NULL;
    if (!load_recorded(&site->queue, typed, &run, &recorded, error) ||
        !ledger_open_scratch(&scratch, error))
        return false;
    json_object_del(run.event, "episode");
    AUTO(venue_release) struct venue venue = {0};
    venue_choose(&venue, config, run.event);
    AUTO_INQUIRY inquiry = {.ledger = scratch,
                            .config = config,
                            .onlooker = site->onlooker,
                            .event = run.event,
                            .id = id_derive(id_fresh().text, "report"),
                            .venue = &venue};
    inquiry_start(&inquiry);
    if (!perform(&inquiry, &venue, &recorded, error) || !describe(&inquiry, rehearsal, error))
        return false;
    site->onlooker->see(rehearsal->report);
    return true;
}
