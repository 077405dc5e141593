#include "probe/inquiry.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ledger/store.h"
#include "record/proposal.h"
#include "json/field.h"

#include <stdarg.h>
#include <stdio.h>

enum { QUOTE_LIMIT = 2000, REASON_LIMIT = 200, MOST_UNKNOWN = 24 };

void inquiry_learn_secrets(struct redactor *redactor, const struct config *config) {
    const char *model = config_text(config_find(config, "probe", ""), "model", "");
    redactor_learn(redactor, config, config_find(config, "model", model));
}

void inquiry_start(struct inquiry *inquiry) {
    inquiry_learn_secrets(&inquiry->redactor, inquiry->config);
    inquiry->started_at = clock_elapsed();
    inquiry->outcome = "done";
    inquiry->calls = json_array();
    inquiry->observed = json_array();
    inquiry->inferred = json_array();
    inquiry->unknown = json_array();
    inquiry->steps = json_array();
    inquiry->parts = json_array();
    inquiry->details = json_object();
}

void inquiry_release(struct inquiry *inquiry) {
    redactor_release(&inquiry->redactor);
    list_release(&inquiry->conclusions);
    json_decref(inquiry->calls);
    json_decref(inquiry->observed);
    json_decref(inquiry->inferred);
    json_decref(inquiry->unknown);
    json_decref(inquiry->steps);
    json_decref(inquiry->parts);
    json_decref(inquiry->details);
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

void inquiry_cut_short(struct inquiry *inquiry, const char *ended_by, const char *why) {
    inquiry_settle(inquiry, "failed", "%s cut short: %s%s",
                   inquiry->conclusions.count > 0
                       ? "That is from the runbook alone, since the investigation was"
                       : "The investigation was",
                   why, text_ends(why, ".") ? "" : ".");
    field_set_text(inquiry->details, "ended_by", ended_by);
}

void inquiry_wait(const struct inquiry *inquiry, const char *activity) {
    if (inquiry->onlooker->wait != NULL)
        inquiry->onlooker->wait(activity);
}

void inquiry_note_unknown(struct inquiry *inquiry, const char *sentence) {
    AUTO_LIST noted = {0};
    tree_to_list(inquiry->unknown, &noted);
    if (noted.count < MOST_UNKNOWN && !list_has(&noted, sentence))
        json_array_append_new(inquiry->unknown, tree_string(sentence));
}

bool command_only_talks(const char *command) {
    AUTO_FREE char *program = xstrndup(command, strcspn(command, " "));
    return text_among(program, "echo printf") && strpbrk(command, "$`;&") == NULL;
}

static const json_t *latest_call(const struct inquiry *inquiry) {
    return json_array_get(inquiry->calls, json_array_size(inquiry->calls) - 1);
}

bool inquiry_add_intent(struct inquiry *inquiry, const json_t *members, struct error *error) {
    AUTO_FREE char *label = xformat("c%lld", (long long)inquiry->labels + 1);
    const struct id call = id_derive(inquiry->id.text, label);
    json_auto_t *intent = record_new("intent", id_derive(call.text, "intent").text);
    field_copy(intent, inquiry->event, "episode");
    field_set_text(intent, "cause", inquiry->id.text);
    field_set_text(intent, "report", inquiry->id.text);
    field_set_text(intent, "call", call.text);
    field_copy(intent, members, "input");
    return store_tree(inquiry->ledger, intent, error) && ledger_commit(inquiry->ledger, error) &&
           ledger_sync(inquiry->ledger, error);
}

bool inquiry_add_call(struct inquiry *inquiry, const json_t *members,
                      const struct process_result *result, struct error *error) {
    AUTO_FREE char *doubt =
        json_array_size(inquiry->calls) == 0 ? venue_doubt(inquiry->venue, inquiry->event) : NULL;
    if (doubt != NULL)
        inquiry_note_unknown(inquiry, doubt);
    AUTO_FREE char *label = xformat("c%lld", (long long)++inquiry->labels);
    json_auto_t *call = record_new("call", id_derive(inquiry->id.text, label).text);
    field_copy(call, inquiry->event, "episode");
    field_set_text(call, "cause", inquiry->id.text);
    field_set_text(call, "report", inquiry->id.text);
    field_set_text(call, "who", "probe");
    field_set_text(call, "label", label);
    field_copy(call, inquiry->details, "rehearsal");

    json_auto_t *raw = json_copy((json_t *)members);
    record_set_result(raw, result);
    json_object_update_new(call, redact_tree(&inquiry->redactor, raw));
    field_set_integer(call, "offset_ms", clock_elapsed() - result->duration - inquiry->started_at);
    field_set_integer(call, "cost_usd", 0);
    json_object_set_new(call, "refused", json_boolean(json_object_get(members, "reason") != NULL));
    if (!store_tree(inquiry->ledger, call, error) || !ledger_commit(inquiry->ledger, error))
        return false;
    inquiry->onlooker->see(call);
    json_array_append(inquiry->calls, call);
    AUTO_FREE char *advice = venue_advice(inquiry->venue, field_text(call, "errors"));
    if (advice != NULL)
        inquiry_note_unknown(inquiry, advice);
    return true;
}

static void observe(struct inquiry *inquiry, const json_t *call, const char *shows) {
    const char *output = field_text(call, "output"), *errors = field_text(call, "errors");
    const char *name = field_text(call, "what");
    AUTO_FREE char *advice = venue_advice(inquiry->venue, errors);
    if (*output != '\0')
        json_array_append_new(inquiry->observed,
                              json_pack("{s:s, s:o, s:s%}", "call", field_text(call, "id"), "text",
                                        tree_string(shows), "quote", output,
                                        utf8_fit(output, strlen(output), QUOTE_LIMIT)));
    if (json_is_true(json_object_get(call, "timed_out")))
        tree_append(inquiry->unknown,
                    "The check \"%s\" was stopped after %s; [probe] command-timeout sets that.",
                    name, duration_format(field_integer(call, "duration_ms")).text);
    else if (*errors != '\0' && advice == NULL)
        tree_append(inquiry->unknown, "The check \"%s\" could not see everything: %.*s", name,
                    (int)utf8_fit(errors, strcspn(errors, "\n"), REASON_LIMIT), errors);
}

bool inquiry_record_call(struct inquiry *inquiry, const char *name, const char *shows,
                         const struct list *argv, const struct process_result *result,
                         struct error *error) {
    json_auto_t *members = json_pack("{s:o, s:o, s:o}", "what", tree_string(name), "shows",
                                     tree_string(shows), "argv", tree_from_list(argv));
    if (!inquiry_add_call(inquiry, members, result, error))
        return false;
    observe(inquiry, latest_call(inquiry), field_text(latest_call(inquiry), "shows"));
    return true;
}

/* Redacting a step would change what it does, so one that holds a secret is left out. */
static json_t *harmless_steps(struct inquiry *inquiry) {
    json_t *clean = redact_tree(&inquiry->redactor, inquiry->steps);
    for (size_t i = 0; i < json_array_size(clean); i++) {
        AUTO_FREE char *command = tree_text(json_object_get(json_array_get(clean, i), "argv"));
        if (strstr(command, REDACTED) == NULL)
            continue;
        inquiry_note_unknown(inquiry, "A fix was left out, since it would have held a secret.");
        json_array_clear(clean);
    }
    return clean;
}

/* Observations are left alone: they were redacted when made, and a quotation must stay exact. */
json_t *inquiry_findings(struct inquiry *inquiry) {
    json_t *steps = harmless_steps(inquiry);
    AUTO_FREE char *conclusion = list_join(&inquiry->conclusions, " ");
    json_auto_t *said = json_pack("{s:o, s:O, s:O}", "conclusion", tree_string(conclusion),
                                  "inferred", inquiry->inferred, "unknown", inquiry->unknown);
    json_t *findings = redact_tree(&inquiry->redactor, said);
    json_object_update_new(
        findings, json_pack("{s:O, s:o, s:o, s:O}", "observed", inquiry->observed, "steps", steps,
                            "runbook", tree_string(inquiry->runbook), "details", inquiry->details));
    return findings;
}

void inquiry_restore(struct inquiry *inquiry, const json_t *findings) {
    if (*field_text(findings, "conclusion") != '\0')
        list_add(&inquiry->conclusions, field_text(findings, "conclusion"));
    inquiry->runbook = json_string_value(json_object_get(findings, "runbook"));
    json_array_extend(inquiry->observed, json_object_get(findings, "observed"));
    json_array_extend(inquiry->unknown, json_object_get(findings, "unknown"));
    json_array_extend(inquiry->steps, json_object_get(findings, "steps"));
    json_object_update(inquiry->details, json_object_get(findings, "details"));
}
