/*
 * Of a model's words, only two kinds get in: commands that passed the guard, each as one quoted
 * word, and the conclusion, as the value of "say", which goes to people and is never run.
 */
#include "learn/distill.h"

#include "base/text.h"
#include "learn/draft.h"
#include "learn/signs.h"
#include "learn/token.h"
#include "ledger/query.h"
#include "ledger/store.h"
#include "probe/runbook.h"

#include <ctype.h>

/* The labels that say where an alert is. The signs name paths and processes, so they hold there. */
#define PLACE_LABELS                                                                               \
    "instance host hostname node mountpoint mount path file unit name port service job namespace " \
    "container"

enum { NAME_LENGTH = 48, SIGNS_SHOWN = 3 };

/* NodeDiskFull becomes node-disk-full. The caller frees it. */
static char *name_after(const json_t *report) {
    const char *text = field_text(report, *field_text(report, "rule") != '\0' ? "rule" : "title");
    struct buffer name = {0};
    bool apart = false;
    for (const unsigned char *at = (const unsigned char *)text;
         *at != '\0' && name.length < NAME_LENGTH; at++) {
        if (isalnum(*at) && name.length > 0 && (apart || (isupper(*at) && islower(at[-1]))))
            buffer_add_byte(&name, '-');
        if (isalnum(*at))
            buffer_add_byte(&name, (char)tolower(*at));
        apart = !isalnum(*at);
    }
    buffer_add_text(&name, name.length == 0 ? "known-cause" : "");
    return buffer_detach(&name);
}

/* Returns false if the value cannot be written as it is. */
static bool add_matcher(struct buffer *out, const char *prefix, const char *name,
                        const char *value) {
    AUTO_BUFFER visible = {0};
    text_add_visible(&visible, value);
    buffer_printf(out, "%s%s%s=\"", out->length > 0 ? ", " : "", prefix, name);
    for (const char *at = buffer_text(&visible); *at != '\0'; at++)
        buffer_printf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    buffer_add_byte(out, '"');
    return *value != '\0' && text_is(buffer_text(&visible), value);
}

static void add_for(struct buffer *out, const json_t *report) {
    AUTO_BUFFER matchers = {0};
    const char *name;
    json_t *value;
    bool written = add_matcher(&matchers, "", "rule", field_text(report, "rule"));
    json_object_foreach (json_object_get(report, "labels"), name, value) {
        if (text_among(name, PLACE_LABELS) && json_string_length(value) > 0)
            written = add_matcher(&matchers, "labels.", name, json_string_value(value)) && written;
    }
    if (!written) {
        buffer_clear(&matchers);
        add_matcher(&matchers, "", "fingerprint", field_text(report, "fingerprint"));
    }
    add_matcher(&matchers, "", "source", field_text(report, "source"));
    buffer_printf(out, "for = %s\n", matchers.data);
}

/* A follow-up may cite what the runs before it gathered. */
static bool load_calls(struct ledger *ledger, const json_t *report, json_t *calls,
                       struct error *error) {
    json_auto_t *run = json_incref((json_t *)report);
    while (run != NULL) {
        json_auto_t *own = json_array();
        const struct id earlier = id_from(field_text(run, "follows"));
        if (!query_linked(ledger, "call", field_text(run, "id"), own, error))
            return false;
        for (size_t i = 0; i < json_array_size(own); i++)
            json_array_insert(calls, i, json_array_get(own, i));
        json_decref(run);
        run = NULL;
        if (!store_load(ledger, "report", earlier.text, &run, error))
            return false;
    }
    return true;
}

/* In the order of the calls, since a later one may use a pid from an earlier. */
static void add_signs(struct signs *signs, const json_t *report) {
    const json_t *observed = json_object_get(report, "observed"), *call, *observation;
    struct list *pids = &signs->likeness->pids;
    size_t i, j;
    tokens_gather_pids(field_text(report, "conclusion"), pids);
    json_array_foreach (signs->calls, i, call) {
        tokens_gather_pids(field_text(json_object_get(call, "input"), "command"), pids);
        tokens_gather_pids(field_text(call, "output"), pids);
    }
    json_array_foreach (signs->calls, i, call) {
        json_array_foreach (observed, j, observation) {
            if (field_is(observation, "call", field_text(call, "id")))
                signs_add(signs, call, field_text(observation, "quote"));
        }
    }
}

static void add_diagnosis(struct buffer *out, const struct signs *signs, const char *run) {
    AUTO_BUFFER say = {0};
    if (!likeness_of_conclusion(signs->likeness, out->data, &say))
        tree_append(signs->notes, "In \"say\", N stands for a figure that no sign reads afresh. "
                                  "You can reword that line once the file is saved.");
    const char *worded = buffer_text(&say) + strspn(buffer_text(&say), "#; ");
    buffer_printf(out,
                  "\n[diagnosis]\nfrom = %s\n"
                  "# A model worded this, and people will be told it: read it before you save.\n"
                  "say = %s Seen now:",
                  run, worded);
    for (int i = 1; i <= signs->count && i <= SIGNS_SHOWN; i++)
        buffer_printf(out, "%s {sign%d}", i > 1 ? " |" : "", i);
    buffer_add_byte(out, '\n');
}

static void write_text(struct buffer *out, const char *name, const json_t *report,
                       const struct signs *signs) {
    AUTO_FREE char *origin =
        xformat("the run %s of %s, on %s, by the model %s", field_text(report, "id"),
                field_text(report, "at"), field_text(report, "host"), field_text(report, "model"));
    buffer_printf(out,
                  "---\nname: %s\ndescription: Recognises a cause that was found on %.10s.\n---\n\n"
                  "Distilled by hook-probe from ",
                  name, field_text(report, "at"));
    text_add_visible(out, origin);
    buffer_add_text(out,
                    ".\nThe model chose the commands. If every sign is seen again, the diagnosis "
                    "is reported and no model is asked.\n\n```hookline\n");
    add_for(out, report);
    buffer_add_text(out, signs->rules.data);
    add_diagnosis(out, signs, field_text(report, "id"));
    buffer_add_text(out, "```\n");
}

static const char *run_fault(const json_t *report) {
    if (report == NULL)
        return "it has no report yet";
    if (json_is_true(json_object_get(report, "rehearsal")))
        return "it is a rehearsal";
    if (field_is(report, "source", "ask"))
        return "it answers a question, so there is no alert to know it by";
    if (*field_text(report, "model") == '\0' || !field_is(report, "outcome", "done"))
        return "no model brought it to a conclusion";
    const json_t *review = json_object_get(report, "review");
    if (json_is_object(review) && !field_is(review, "verdict", "CONFIRMED"))
        return "the reviewer did not confirm its cause";
    if (json_object_get(report, "unverified") == NULL ||
        json_array_size(json_object_get(report, "observed")) == 0)
        return "its conclusion rests on no observation that could be checked";
    return NULL;
}

static bool make_draft(const json_t *report, const char *name, const struct signs *signs,
                       json_t **draft, struct error *error) {
    AUTO_BUFFER text = {0};
    AUTO_RUNBOOK proof = {0};
    if (signs->count == 0) {
        const char *note = json_string_value(json_array_get(signs->notes, 0));
        return fail(error, EX_DATAERR, "nothing that the run cites can be looked for again. %s",
                    note != NULL ? note : "Its calls are no longer in the ledger.");
    }
    write_text(&text, name, report, signs);
    if (!runbook_parse(&proof, "draft", text.data, error))
        return fail(error, EX_DATAERR, "the run's calls make no sound runbook");
    *draft = record_following("draft", id_fresh().text, report);
    field_set_text(*draft, "cause", field_text(report, "id"));
    field_set_text(*draft, "report", field_text(report, "id"));
    field_set_text(*draft, "target", name);
    field_set_text(*draft, "text", text.data);
    json_object_set(*draft, "notes", signs->notes);
    return true;
}

bool distill(struct ledger *ledger, const struct config *config, const char *run, const char *name,
             json_t **draft, struct error *error) {
    json_auto_t *report = NULL, *calls = json_array();
    AUTO_POLICY *policy = NULL;
    if (!store_load(ledger, "report", run, &report, error))
        return false;
    if (run_fault(report) != NULL)
        return fail(error, EX_DATAERR, "the run %s cannot be distilled: %s", run,
                    run_fault(report));
    AUTO_FREE char *chosen = name != NULL ? xstrdup(name) : name_after(report);
    if (!draft_check_name(config, chosen, error) || !policy_load(&policy, config, error) ||
        !load_calls(ledger, report, calls, error))
        return false;
    AUTO_LIKENESS likeness = {.conclusion = field_text(report, "conclusion"),
                              .names = json_object()};
    AUTO_SIGNS signs = {.policy = policy,
                        .calls = calls,
                        .likeness = &likeness,
                        .made = json_object(),
                        .notes = json_array()};
    add_signs(&signs, report);
    return make_draft(report, chosen, &signs, draft, error);
}
