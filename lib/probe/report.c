#include "probe/report.h"

#include "base/clock.h"
#include "ledger/query.h"
#include "record/proposal.h"
#include "record/record.h"
#include "json/field.h"

static json_t *add_up(const json_t *calls) {
    static const char *const counts[] = {"input", "cache_read", "cache_write", "output"};
    json_t *tokens = json_object(), *call;
    json_int_t turns = 0;
    double cost = 0;
    bool known = true;
    size_t i;
    json_array_foreach (calls, i, call) {
        if (*field_text(call, "model") == '\0')
            continue;
        turns++;
        cost += json_number_value(json_object_get(call, "cost_usd"));
        known = known && json_is_number(json_object_get(call, "cost_usd"));
        for (size_t j = 0; j < COUNT(counts); j++)
            field_set_integer(tokens, counts[j],
                              field_integer(tokens, counts[j]) +
                                  field_integer(json_object_get(call, "tokens"), counts[j]));
    }
    return json_pack("{s:I, s:I, s:o, s:o}", "model_calls", turns, "tool_calls",
                     (json_int_t)json_array_size(calls) - turns, "tokens", tokens, "cost_usd",
                     !known     ? json_null()
                     : cost > 0 ? json_real(cost)
                                : json_integer(0));
}

/* A runbook's checks are nobody's, and an agent that has no role is the investigator. */
static json_t *calls_by_role(const json_t *calls) {
    json_t *roles = json_object(), *call;
    size_t i;
    json_array_foreach (calls, i, call) {
        const char *role = *field_text(call, "role") ? field_text(call, "role") : "investigator";
        if (*field_text(call, "model") == '\0' && json_object_get(call, "input") == NULL)
            continue;
        if (json_object_get(roles, role) == NULL)
            json_object_set_new(roles, role, json_array());
        json_array_append(json_object_get(roles, role), call);
    }
    return roles;
}

json_t *report_bill(const json_t *calls) {
    json_t *bill = add_up(calls), *own;
    json_auto_t *roles = calls_by_role(calls), *bills = json_array();
    const char *role;
    json_object_foreach (roles, role, own) {
        json_t *entry = json_pack("{s:s, s:s}", "role", role, "model",
                                  field_text(json_array_get(own, 0), "model"));
        json_object_update_new(entry, add_up(own));
        json_array_append_new(bills, entry);
    }
    if (json_object_size(roles) > (json_object_get(roles, "investigator") != NULL))
        json_object_set(bill, "roles", bills);
    return bill;
}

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
