#include "agent/brief.h"

#include "agent/limits.h"
#include "agent/tools.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/utf8.h"
#include "learn/learn.h"
#include "model/prose.h"
#include "json/field.h"

#include <stdlib.h>

enum {
    BODY_LIMIT = 12000,
    EVIDENCE_LIMIT = 120 * 1000,
};

static const unsigned char instructions[] = {
#include "agent/instructions.md.inc"
    0};

static const unsigned char ground_rules[] = {
#include "agent/ground.md.inc"
    0};

static const unsigned char report_contract[] = {
#include "agent/report.md.inc"
    0};

void brief_add_ground_rules(struct buffer *system) {
    buffer_add_text(system, (const char *)ground_rules);
}

void brief_add_runbooks(struct buffer *system, struct inquiry *inquiry,
                        const struct assignment *assignment) {
    const json_t *runbook;
    size_t i;
    buffer_add_text(system, "\n# Runbooks, which the runbook tool gives in full\n\n");
    json_array_foreach (assignment->runbooks, i, runbook) {
        AUTO_FREE char *description =
            redact(&inquiry->redactor, field_text(runbook, "description"), 1024);
        buffer_printf(system, "- %s: %s\n", field_text(runbook, "name"), description);
    }
}

char *brief_system(struct inquiry *inquiry, const struct assignment *assignment, json_t *digests) {
    struct buffer system = {0};
    if (assignment->instructions != NULL)
        buffer_add_text(&system, assignment->instructions);
    else
        buffer_printf(&system, "%s\n%s\n%s", (const char *)instructions, (const char *)ground_rules,
                      (const char *)report_contract);
    learn_add_notes(inquiry, NULL, 0, &system, digests);
    brief_add_runbooks(&system, inquiry, assignment);
    field_set_text(digests, "prompt", digest_hex(digest_of(system.data, system.length)).text);
    return buffer_detach(&system);
}

static void add_setting(struct buffer *out, const struct inquiry *inquiry) {
    buffer_printf(out, "It is %s, and you are on the host %s. ", time_format(clock_now()).text,
                  inquiry->venue->name.text);
    venue_describe(inquiry->venue, out);
    buffer_add_text(out, "\n\n");
}

static void add_alerts(struct buffer *out, struct inquiry *inquiry,
                       const struct assignment *assignment) {
    const json_t *event = inquiry->event;
    if (assignment->question != NULL && assignment->earlier == NULL &&
        field_is(event, "source", "ask"))
        return;
    json_auto_t *alert = prose_alert(&inquiry->redactor, event, BODY_LIMIT);
    field_set_text(
        alert, "started_at",
        field_text(event, *field_text(event, "started_at") != '\0' ? "started_at" : "at"));
    prose_fence_tree(out, json_is_true(json_object_get(event, "task")) ? "task" : "alert", alert);
    if (json_array_size(assignment->related) == 0)
        return;
    json_auto_t *others = json_array();
    for (size_t i = 0; i < json_array_size(assignment->related); i++)
        json_array_append_new(
            others, prose_alert(&inquiry->redactor, json_array_get(assignment->related, i), 0));
    buffer_printf(out,
                  "\nIt is one of %lld related alerts. Look for a cause that they share. Others:\n",
                  (long long)assignment->alerts);
    prose_fence_tree(out, "related", others);
}

void brief_add_scene(struct buffer *out, struct inquiry *inquiry,
                     const struct assignment *assignment) {
    add_setting(out, inquiry);
    add_alerts(out, inquiry, assignment);
}

/* In place. Models think aloud in the comments of their commands, and that is not evidence. */
static void drop_comments(char *command) {
    char *kept = command, quote = '\0';
    for (const char *at = command; *at != '\0';) {
        if (quote == '\0' && *at == '#' &&
            (kept == command || strchr(" \t\n;", kept[-1]) != NULL)) {
            at += strcspn(at, "\n");
            continue;
        }
        if (*at == '\\' && quote != '\'' && at[1] != '\0')
            *kept++ = *at++;
        else if (quote == '\0' ? *at == '"' || *at == '\'' : *at == quote)
            quote = quote == '\0' ? *at : '\0';
        *kept++ = *at++;
    }
    *kept = '\0';
}

static bool is_cited(const json_t *call, const json_t *observed) {
    for (size_t i = 0; i < json_array_size(observed); i++) {
        if (field_is(json_array_get(observed, i), "call", field_text(call, "id")))
            return true;
    }
    return false;
}

/* The caller frees it. */
static char *heading_of(const json_t *call) {
    if (*field_text(call, "shows") != '\0')
        return xstrdup(field_text(call, "shows"));
    if (field_is(call, "what", "cases")) /* Its query is a hunch. */
        return xstrdup("What earlier investigations concluded");
    AUTO_FREE char *summary = call_summary(call);
    if (field_is(call, "what", "shell"))
        drop_comments(summary);
    return xstrdup(text_trim(summary));
}

/* The others hold only what some model said, in this run or an earlier one. */
static bool is_evidence(const json_t *call, const char *heading) {
    return !field_is(call, "what", DELEGATE_TOOL) && !field_is(call, "what", "cases") &&
           !json_is_true(json_object_get(call, "refused")) &&
           !(field_is(call, "what", "shell") && command_only_talks(heading));
}

void brief_add_evidence(struct buffer *out, const struct inquiry *inquiry, const json_t *observed) {
    AUTO_LIST parts = {0};
    size_t total = 0, left_out = 0;
    for (size_t i = json_array_size(inquiry->calls); i > 0; i--) {
        const json_t *call = json_array_get(inquiry->calls, i - 1);
        AUTO_FREE char *heading = heading_of(call);
        if (is_cited(call, observed) || (is_evidence(call, heading) && total < EVIDENCE_LIMIT)) {
            struct buffer part = {0};
            buffer_printf(&part, "%s\n", heading);
            brief_add_result(&part, inquiry->config, call);
            total += part.length;
            list_adopt(&parts, buffer_detach(&part));
        } else {
            left_out += is_evidence(call, heading);
        }
    }
    if (parts.count > 0)
        buffer_add_text(out, "\nThese calls have been made already, and you may cite them:\n");
    for (size_t i = parts.count; i > 0; i--)
        prose_fence_text(out, "evidence", parts.items[i - 1]);
    if (left_out > 0)
        buffer_printf(out, "The earliest calls are left out for lack of room: %zu in all.\n",
                      left_out);
}

void brief_add_fix_rules(struct buffer *out, struct inquiry *inquiry) {
    AUTO_BUFFER rules = {0};
    config_foreach (fix, inquiry->config, "fix") {
        config_foreach_value (rule, fix, "allow")
            buffer_printf(&rules, "%s\n", rule->value);
    }
    if (rules.length == 0)
        return;
    AUTO_FREE char *clean = redact(&inquiry->redactor, rules.data, BODY_LIMIT);
    buffer_add_text(out,
                    "\nA step can be signed and run if it matches one of these word for word, "
                    "where * stands for any part of one word. Any other must be done by hand:\n");
    prose_fence_text(out, "rules", clean);
}

static void add_findings(struct buffer *out, const char *whose, const json_t *findings) {
    static const char *const kept[] = {"conclusion", "inferred", "unknown", "steps"};
    json_auto_t *shown = json_object();
    for (size_t i = 0; i < COUNT(kept); i++)
        field_copy(shown, findings, kept[i]);
    buffer_printf(out, "\n%s:\n", whose);
    prose_fence_tree(out, "findings", shown);
}

void brief_add_runbook_findings(struct buffer *out, struct inquiry *inquiry) {
    if (inquiry->runbook == NULL)
        return;
    json_auto_t *findings = inquiry_findings(inquiry);
    AUTO_FREE char *whose = xformat("What the %s runbook made of them", inquiry->runbook);
    add_findings(out, whose, findings);
}

void brief_add_question(struct buffer *out, struct inquiry *inquiry, const char *question) {
    if (question == NULL)
        return;
    AUTO_FREE char *clean = redact(&inquiry->redactor, question, BRIEF_QUESTION_LIMIT);
    buffer_add_text(out, "\nA person on the team asks:\n");
    prose_fence_text(out, "question", clean);
}

static void add_request(struct buffer *out, struct inquiry *inquiry, const char *question) {
    brief_add_question(out, inquiry, question);
    buffer_add_text(
        out, question == NULL
                 ? "\nInvestigate, then answer with the report."
                 : "Look into it, then give a report whose conclusion answers the question.");
}

char *brief_opening(struct inquiry *inquiry, const struct assignment *assignment) {
    struct buffer out = {0};
    add_setting(&out, inquiry);
    if (assignment->request != NULL) {
        buffer_add_text(&out, assignment->request);
        return buffer_detach(&out);
    }
    add_alerts(&out, inquiry, assignment);
    learn_add_precedents(inquiry, &out);
    brief_add_evidence(&out, inquiry, NULL);
    if (assignment->earlier != NULL)
        add_findings(&out, "The last report on this", assignment->earlier);
    else
        brief_add_runbook_findings(&out, inquiry);
    if (!limits_are_for_team(inquiry->config)) {
        if (json_array_size(inquiry->steps) > 0)
            buffer_add_text(&out, "Repeat any of its steps that you agree with.\n");
        brief_add_fix_rules(&out, inquiry);
    }
    add_request(&out, inquiry, assignment->question);
    return buffer_detach(&out);
}

char *brief_follow_up(struct inquiry *inquiry, const struct assignment *assignment) {
    struct buffer out = {0};
    buffer_printf(&out,
                  "It is now %s. You may use the tools again, and may still cite earlier calls.\n",
                  time_format(clock_now()).text);
    add_request(&out, inquiry, assignment->question);
    return buffer_detach(&out);
}
