#include "probe/report.h"

#include "base/clock.h"
#include "ledger/query.h"
#include "record/proposal.h"
#include "record/record.h"
#include "json/field.h"

/* Its cost is in the run's report alone, so that no sum counts it twice. */
static json_t *make_part(struct inquiry *inquiry, size_t place) {
    AUTO_FREE char *purpose = xformat("part %zu", place);
    json_t *part =
        record_following("report", id_derive(inquiry->id.text, purpose).text, inquiry->event);
    field_set_text(part, "part_of", inquiry->id.text);
    json_object_update(part, json_array_get(inquiry->parts, place));
    field_set_text(part, "host", inquiry->venue->name.text);
    field_set_integer(part, "cost_usd", 0);
    field_copy(part, inquiry->details, "held");
    return part;
}

/* It goes first: the commands' own complaints would blame a "connect" that is not at fault. */
static void tell_of_closed_openings(json_t *report) {
    const json_t *check = json_object_get(json_object_get(report, "posture"), "unanswered");
    if (check == NULL)
        return;
    json_t *unknown = json_array();
    tree_append(unknown, "All openings were closed, since the check \"%s\" got no answer: %s.",
                field_text(check, "check"), field_text(check, "detail"));
    json_array_extend(unknown, json_object_get(report, "unknown"));
    json_object_set_new(report, "unknown", unknown);
}

static json_t *make_report(const struct inquiry *inquiry, const json_t *findings,
                           const json_t *calls) {
    static const char *const found[] = {"conclusion", "observed", "inferred", "unknown", "runbook"};
    json_t *report = record_following("report", inquiry->id.text, inquiry->event);
    field_set_text(report, "event", field_text(inquiry->event, "id"));
    field_set_text(report, "outcome", inquiry->outcome);
    for (size_t i = 0; i < COUNT(found); i++)
        field_copy(report, findings, found[i]);
    field_set_text(report, "host", inquiry->venue->name.text);
    field_set_text(report, "model", NULL);
    field_set_text(report, "method", "made without a model");
    field_set_integer(report, "duration_ms", clock_elapsed() - inquiry->started_at);
    json_object_update_new(report, report_bill(calls));
    json_object_update(report, inquiry->details);
    tell_of_closed_openings(report);
    return report;
}

static json_t *make_proposal(const json_t *report, const json_t *findings) {
    const char *cause = field_text(report, "id");
    json_t *proposal = record_following("proposal", id_derive(cause, "proposal").text, report);
    field_set_text(proposal, "report", cause);
    field_copy(proposal, report, "conclusion");
    field_copy(proposal, report, "unknown");
    field_copy(proposal, report, "proportion");
    field_copy(proposal, findings, "steps");
    field_set_text(proposal, "digest", proposal_digest(proposal).text);
    return proposal;
}

bool report_make(struct inquiry *inquiry, json_t *records, const json_t **report,
                 struct error *error) {
    json_auto_t *calls = json_array();
    if (!query_linked(inquiry->ledger, "call", inquiry->id.text, calls, error))
        return false;
    json_auto_t *findings = inquiry_findings(inquiry);
    json_t *made = make_report(inquiry, findings, calls);
    for (size_t i = 0; i < json_array_size(inquiry->parts); i++)
        json_array_append_new(records, make_part(inquiry, i));
    json_array_append_new(records, made);
    *report = made;
    if (json_array_size(json_object_get(findings, "steps")) > 0)
        json_array_append_new(records, make_proposal(made, findings));
    return true;
}
