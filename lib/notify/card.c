#include "notify/card.h"

#include "base/text.h"
#include "notify/look.h"
#include "press/action.h"
#include "record/level.h"
#include "record/story.h"

static void add_sentences(json_t *card, const char *heading, const json_t *sentences) {
    AUTO_LIST lines = {0};
    tree_to_list(sentences, &lines);
    AUTO_FREE char *text = list_join(&lines, "\n");
    card_add_section(card, heading, text, false);
}

static void add_verdict_commands(json_t *card) {
    const char *episode = field_text(card, "episode");
    if (*episode != '\0') {
        card_add_command(card, "hook-judge ack", episode, "");
        AUTO_BUFFER matchers = {0};
        action_add_matchers(&matchers, card);
        card_add_silence(card, matchers.data);
        card_add_command(card, "hook-judge rule", episode, "useful  # or noise");
    }
    card_add_command(card, "hook-ledger trace",
                     *episode != '\0' ? episode : field_text(card, "record"), "");
}

static bool fill_event(json_t *card, const json_t *event) {
    if (json_is_string(json_object_get(event, "held")))
        return false;
    const json_t *verdict = json_object_get(event, "verdict");
    const enum level importance = level_from_name(field_text(card, "importance"), LEVEL_MEDIUM);
    field_copy(card, event, "status");
    if (field_is(event, "status", "resolved")) {
        card_set_look(card, "recovery", "resolved", "good", field_text(event, "notice"));
        return true;
    }
    if (field_is(event, "status", "expired")) {
        card_set_look(card, "expiry", "expired", "plain", field_text(event, "notice"));
        return true;
    }
    card_add_section(card, "Why now", field_text(event, "notice"), false);
    card_set_look(card, "verdict", level_name(importance),
                  importance >= LEVEL_HIGH     ? "urgent"
                  : importance == LEVEL_MEDIUM ? "warning"
                                               : "plain",
                  field_text(event, "body"));
    if (!field_is(verdict, "summary", field_text(event, "title")))
        card_add_section(card, "Summary", field_text(verdict, "summary"), false);
    AUTO_BUFFER note = {0};
    if (!field_is(event, "level", level_name(importance)) && *field_text(event, "level") != '\0')
        buffer_printf(&note, "The sender called it %.16s. ", field_text(event, "level"));
    if (*field_text(verdict, "degraded") != '\0')
        buffer_printf(&note, "Judged by rule: %s.", field_text(verdict, "degraded"));
    card_set(card, "note", note.length > 0 ? text_trim(note.data) : "", TEXT_LIMIT);
    add_verdict_commands(card);
    return true;
}

static void add_report_note(json_t *card, const json_t *report) {
    const json_t *cost = json_object_get(report, "cost_usd");
    const bool by_model = json_is_string(json_object_get(report, "model"));
    AUTO_BUFFER note = {0};
    if (*field_text(report, "runbook") != '\0')
        buffer_printf(&note, "From the %s runbook, on", field_text(report, "runbook"));
    else if (by_model)
        buffer_add_text(&note, "On");
    else
        return;
    buffer_printf(&note, " %s: %s.", field_text(report, "host"), field_text(report, "method"));
    if (by_model)
        buffer_printf(&note, " Model: %s. Cost: ", field_text(report, "model"));
    if (by_model && json_is_number(cost))
        buffer_printf(&note, "$%.4f.", json_number_value(cost));
    else if (by_model)
        buffer_add_text(&note, "unknown.");
    card_set(card, "note", note.data, TEXT_LIMIT);
}

/* A model chose the command, so the reader is shown that too: echo would print anything. */
static void add_observation(json_t *card, const json_t *observation) {
    const char *from = field_text(observation, "from");
    AUTO_FREE char *text =
        xformat("%s%.*s%s%s", *from != '\0' ? "$ " : "", (int)strcspn(from, "\n"), from,
                *from != '\0' ? "\n" : "", field_text(observation, "quote"));
    AUTO_FREE char *heading = xstrdup(field_text(observation, "text"));
    if (text_ends(heading, "."))
        heading[strlen(heading) - 1] = '\0';
    card_add_section(card, heading, text, true);
}

static bool fill_report(json_t *card, const json_t *report) {
    const bool done = field_is(report, "outcome", "done");
    const json_t *observed = json_object_get(report, "observed");
    const char *question = field_text(report, "question");
    /* That there was nothing to check with is on record, but is no reason to interrupt anyone. */
    if (json_is_string(json_object_get(report, "held")) ||
        (done && *question == '\0' && json_is_null(json_object_get(report, "runbook")) &&
         json_is_null(json_object_get(report, "model"))))
        return false;
    card_set_look(card, "report",
                  *field_text(report, "ended_by") != '\0' ? "report, cut short"
                  : !done                                 ? "not investigated"
                  : *question != '\0'                     ? "answer"
                                                          : "report",
                  done ? "plain" : "warning", field_text(report, "conclusion"));
    if (*question != '\0')
        card_set(card, "question", question, TEXT_LIMIT);
    card_add_section(card, "Question", question, false);
    for (size_t i = 0; i < json_array_size(observed); i++)
        add_observation(card, json_array_get(observed, i));
    add_sentences(card, "Inferred", json_object_get(report, "inferred"));
    add_sentences(card, "Not known", json_object_get(report, "unknown"));
    add_report_note(card, report);
    if (*field_text(report, "episode") != '\0')
        card_add_command(card, "hook-probe follow", field_text(report, "episode"),
                         "\"your question\"");
    return true;
}

static void add_step(json_t *card, const char *heading, const json_t *step) {
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(step, "argv"));
    card_add_section(card, heading, buffer_text(&command), true);
}

static bool fill_proposal(json_t *card, const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    card_set_look(card, "proposal", "proposal", "warning", "Nothing runs until a person signs it.");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *heading = xformat("Step %zu, on %s", i + 1, field_text(step, "host"));
        add_step(card, heading, step);
        card_add_section(card, "Risk", field_text(step, "risk"), false);
        card_add_section(card, "Undo", field_text(step, "undo"), false);
    }
    card_add_command(card, "hook-approve approve --key ~/.ssh/id_ed25519",
                     field_text(proposal, "id"), "");
    card_add_command(card, "hook-approve reject", field_text(proposal, "id"), "");
    return true;
}

/* An approval needs no card of its own: its execution names the signer. */
static bool fill_approval(json_t *card, const json_t *approval) {
    AUTO_FREE char *text = xformat("%s rejected the proposed fix. The alert still needs a person.",
                                   field_text(approval, "actor"));
    card_set_look(card, "rejection", "fix rejected", "warning", text);
    card_add_section(card, "Reason", field_text(approval, "reason"), false);
    return field_is(approval, "decision", "rejected");
}

static bool fill_execution(json_t *card, const json_t *execution) {
    const bool done = field_is(execution, "outcome", "done");
    const bool failed = field_is(execution, "outcome", "failed");
    AUTO_FREE char *text =
        xformat("Signed by %s. %s", field_text(execution, "actor"),
                done ? "It counts as held once the alert ends." : "It will not be run again.");
    card_set_look(card, "execution",
                  done     ? "fix ran"
                  : failed ? "fix failed"
                           : "fix interrupted",
                  done ? "plain" : "urgent", text);
    const json_t *steps = json_object_get(execution, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *heading =
            field_is(step, "state", "ran")
                ? xformat("Step %zu, exit %lld", i + 1, (long long)field_integer(step, "exit"))
                : xformat("Step %zu, %s", i + 1, field_text(step, "state"));
        add_step(card, heading, step);
        if (field_integer(step, "exit") != 0)
            card_add_section(card, "It said", field_text(step, "errors"), true);
    }
    return true;
}

static bool fill_verification(json_t *card, const json_t *verification) {
    const json_t *held = json_object_get(verification, "held");
    AUTO_FREE char *text = xformat("%s.", field_text(verification, "reason"));
    if (*text >= 'a' && *text <= 'z')
        *text += 'A' - 'a';
    if (json_is_boolean(held))
        card_set_look(card, "verification", json_is_true(held) ? "fix held" : "fix did not hold",
                      json_is_true(held) ? "good" : "urgent", text);
    else
        card_set_look(card, "verification", "fix not proved", "plain", text);
    return true;
}

static bool fill_ack(json_t *card, const json_t *ack) {
    AUTO_FREE char *text = xformat("%s is on it.", field_text(ack, "actor"));
    card_set_look(card, "ack", "acknowledged", "plain", text);
    card_add_section(card, "Reason", field_text(ack, "reason"), false);
    return true;
}

static bool fill_refusal(json_t *card, const json_t *reject) {
    AUTO_FREE char *title =
        xformat("The button that %s pressed did nothing", field_text(reject, "actor"));
    card_set_look(card, "notice", "refused", "warning", field_text(reject, "reason"));
    card_set(card, "title", title, TITLE_LIMIT);
    return *field_text(reject, "channel") != '\0' && *field_text(reject, "actor") != '\0' &&
           *field_text(reject, "reason") != '\0';
}

json_t *card_for(const json_t *record) {
    static const struct {
        const char *kind;
        bool (*fill)(json_t *card, const json_t *record);
    } fillers[] = {
        {"event", fill_event},
        {"report", fill_report},
        {"proposal", fill_proposal},
        {"approval", fill_approval},
        {"execution", fill_execution},
        {"verification", fill_verification},
        {"ack", fill_ack},
        {"reject", fill_refusal},
    };
    for (size_t i = 0; i < COUNT(fillers); i++) {
        if (!field_is(record, "kind", fillers[i].kind))
            continue;
        json_auto_t *card = card_blank(id_derive(field_text(record, "id"), "card").text, record);
        return fillers[i].fill(card, record) ? json_incref(card) : NULL;
    }
    return NULL;
}

bool card_is(const json_t *card, const char *kinds) {
    return text_among(field_text(card, "kind"), kinds);
}

bool card_is_answer(const json_t *card) {
    return card_is(card, "rejection execution verification ack") ||
           json_object_get(card, "question") != NULL;
}
