#include "probe/inquiry.h"

#include "base/text.h"
#include "base/utf8.h"
#include "ledger/store.h"
#include "record/crew.h"
#include "record/proposal.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { QUOTE_LIMIT = 2000, REASON_LIMIT = 200 };

/* Evidence from this host says nothing of another, and a fix here would not mend it. */
static void note_other_host(struct inquiry *inquiry) {
    static const char *const labels[] = {"instance", "host", "hostname", "node", "nodename"};
    const struct id here = proposal_local_host();
    const char *named = NULL;
    for (size_t i = 0; i < COUNT(labels); i++) {
        const char *name = field_text(json_object_get(inquiry->event, "labels"), labels[i]);
        const size_t length = strcspn(name, ".:");
        if (text_starts(name, "localhost") || text_starts(name, "127.") ||
            text_starts(name, "[::1]") ||
            (length == strcspn(here.text, ".") && strncasecmp(name, here.text, length) == 0))
            return;
        if (named == NULL && *name != '\0')
            named = name;
    }
    if (named != NULL)
        tree_append(
            inquiry->unknown,
            "Whether this is the right host: the alert names %.200s, and the checks ran on %s.",
            named, here.text);
}

struct inquiry inquiry_start(struct ledger *ledger, const struct config *config,
                             const json_t *event, int64_t attempt) {
    return (struct inquiry){.ledger = ledger,
                            .config = config,
                            .event = event,
                            .attempt = attempt,
                            .started_at = clock_elapsed(),
                            .outcome = "done",
                            .observed = json_array(),
                            .unknown = json_array(),
                            .steps = json_array()};
}

void inquiry_release(struct inquiry *inquiry) {
    list_release(&inquiry->conclusions);
    json_decref(inquiry->observed);
    json_decref(inquiry->unknown);
    json_decref(inquiry->steps);
}

void inquiry_settle(struct inquiry *inquiry, const char *outcome, const char *format, ...) {
    char conclusion[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(conclusion, sizeof conclusion, format, arguments);
    va_end(arguments);
    list_add(&inquiry->conclusions, conclusion);
    inquiry->outcome = outcome;
}

static struct id report_id(const struct inquiry *inquiry) {
    return id_derive(field_text(inquiry->event, "episode"), "report");
}

static void observe(struct inquiry *inquiry, const json_t *call, const char *shows) {
    const char *output = field_text(call, "output"), *errors = field_text(call, "errors");
    const char *name = field_text(call, "what");
    if (*output != '\0')
        json_array_append_new(inquiry->observed,
                              json_pack("{s:s, s:o, s:s%}", "call", field_text(call, "id"), "text",
                                        tree_string(shows), "quote", output,
                                        utf8_fit(output, strlen(output), QUOTE_LIMIT)));
    if (json_is_true(json_object_get(call, "timed_out")))
        tree_append(inquiry->unknown,
                    "The check \"%s\" was stopped after %s; [probe] command-timeout sets that.",
                    name, duration_format(field_integer(call, "duration_ms")).text);
    else if (*errors != '\0')
        tree_append(inquiry->unknown, "The check \"%s\" could not see everything: %.*s", name,
                    (int)utf8_fit(errors, strcspn(errors, "\n"), REASON_LIMIT), errors);
}

bool inquiry_record_call(struct inquiry *inquiry, const char *name, const char *shows,
                         const struct list *argv, const struct process_result *result,
                         struct error *error) {
    if (inquiry->calls == 0)
        note_other_host(inquiry);
    AUTO_FREE char *purpose =
        xformat("call %lld.%d", (long long)inquiry->attempt, ++inquiry->calls);
    json_auto_t *call = record_new("call", id_derive(report_id(inquiry).text, purpose).text);
    field_copy(call, inquiry->event, "episode");
    field_set_text(call, "report", report_id(inquiry).text);
    field_set_text(call, "who", "probe");
    field_set_text(call, "what", name);
    json_object_set_new(call, "argv", tree_from_list(argv));
    record_set_result(call, result);
    field_set_integer(call, "cost_usd", 0);
    json_object_set_new(call, "refused", json_false());
    if (!store_tree(inquiry->ledger, call, error) || !ledger_commit(inquiry->ledger, error))
        return false;
    crew_print(call);
    observe(inquiry, call, shows);
    return true;
}

static json_t *make_report(const struct inquiry *inquiry) {
    json_t *report = record_following("report", report_id(inquiry).text, inquiry->event);
    AUTO_FREE char *conclusion = list_join(&inquiry->conclusions, " ");
    field_set_text(report, "event", field_text(inquiry->event, "id"));
    field_set_text(report, "outcome", inquiry->outcome);
    field_set_text(report, "conclusion", conclusion);
    json_object_set(report, "observed", inquiry->observed);
    json_object_set_new(report, "inferred", json_array());
    json_object_set(report, "unknown", inquiry->unknown);
    field_set_text(report, "host", proposal_local_host().text);
    field_set_text(report, "runbook", inquiry->runbook);
    field_set_text(report, "model", NULL);
    field_set_text(report, "method", "made without a model");
    field_set_integer(report, "duration_ms", clock_elapsed() - inquiry->started_at);
    field_set_integer(report, "cost_usd", 0);
    return report;
}

json_t *inquiry_results(const struct inquiry *inquiry) {
    json_t *report = make_report(inquiry);
    if (json_array_size(inquiry->steps) == 0)
        return json_pack("[o]", report);
    const char *cause = field_text(report, "id");
    json_t *proposal = record_following("proposal", id_derive(cause, "proposal").text, report);
    field_set_text(proposal, "report", cause);
    field_copy(proposal, report, "conclusion");
    field_copy(proposal, report, "unknown");
    json_object_set(proposal, "steps", inquiry->steps);
    field_set_text(proposal, "digest", proposal_digest(proposal).text);
    return json_pack("[o, o]", report, proposal);
}
