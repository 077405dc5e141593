#include "notify/card.h"

#include "base/text.h"
#include "base/utf8.h"
#include "base/words.h"
#include "record/level.h"
#include "record/record.h"
#include "record/story.h"

/* A card is for a glance; the ledger has the whole of everything. */
enum { TITLE_LIMIT = 300, TEXT_LIMIT = 3000, LABEL_LIMIT = 300, MOST_LABELS = 40 };

static json_t *shortened(const char *text, size_t limit) {
    const size_t length = strlen(text), kept = utf8_fit(text, length, limit);
    AUTO_FREE char *cut = xformat("%.*s%s", (int)kept, text, kept < length ? " [...]" : "");
    return tree_string(cut);
}

static void set_look(json_t *card, const char *kind, const char *heading, const char *tone,
                     const char *text) {
    field_set_text(card, "kind", kind);
    field_set_text(card, "heading", heading);
    field_set_text(card, "tone", tone);
    json_object_set_new(card, "text", shortened(text, TEXT_LIMIT));
}

static void add_section(json_t *card, const char *heading, const char *text, bool verbatim) {
    if (*text != '\0')
        json_array_append_new(json_object_get(card, "sections"),
                              json_pack("{s:o, s:o, s:b}", "heading",
                                        shortened(heading, TITLE_LIMIT), "text",
                                        shortened(text, TEXT_LIMIT), "verbatim", verbatim));
}

static void add_sentences(json_t *card, const char *heading, const json_t *sentences) {
    AUTO_LIST lines = {0};
    tree_to_list(sentences, &lines);
    AUTO_FREE char *text = list_join(&lines, "\n");
    add_section(card, heading, text, false);
}

static void add_command(json_t *card, const char *command, const char *id) {
    AUTO_BUFFER quoted = {0};
    words_add_quoted(&quoted, id);
    tree_append(json_object_get(card, "commands"), "%s %s", command, quoted.data);
}

static bool fill_event(json_t *card, const json_t *event) {
    if (json_is_string(json_object_get(event, "held")))
        return false;
    const json_t *verdict = json_object_get(event, "verdict");
    const enum level importance = level_from_name(field_text(card, "importance"), LEVEL_MEDIUM);
    field_copy(card, event, "status");
    if (field_is(event, "status", "resolved")) {
        set_look(card, "recovery", "resolved", "good", field_text(event, "notice"));
        return true;
    }
    if (field_is(event, "status", "expired")) {
        set_look(card, "expiry", "expired", "plain", field_text(event, "notice"));
        return true;
    }
    add_section(card, "Why now", field_text(event, "notice"), false);
    set_look(card, "verdict", level_name(importance),
             importance >= LEVEL_HIGH     ? "urgent"
             : importance == LEVEL_MEDIUM ? "warning"
                                          : "plain",
             field_text(event, "body"));
    if (!field_is(verdict, "summary", field_text(event, "title")))
        add_section(card, "Summary", field_text(verdict, "summary"), false);
    AUTO_BUFFER note = {0};
    if (!field_is(event, "level", level_name(importance)) && *field_text(event, "level") != '\0')
        buffer_printf(&note, "The sender called it %.16s. ", field_text(event, "level"));
    if (*field_text(verdict, "degraded") != '\0')
        buffer_printf(&note, "Judged by rule: %s.", field_text(verdict, "degraded"));
    json_object_set_new(card, "note",
                        shortened(note.length > 0 ? text_trim(note.data) : "", TEXT_LIMIT));
    add_command(card, "hook-ledger trace",
                field_text(event, *field_text(event, "episode") != '\0' ? "episode" : "id"));
    return true;
}

static bool fill_report(json_t *card, const json_t *report) {
    const bool done = field_is(report, "outcome", "done");
    const json_t *observed = json_object_get(report, "observed");
    /* That there was nothing to check with is on record, but is no reason to interrupt anyone. */
    if (done && json_is_null(json_object_get(report, "runbook")) &&
        json_is_null(json_object_get(report, "model")))
        return false;
    set_look(card, "report", done ? "report" : "not investigated", done ? "plain" : "warning",
             field_text(report, "conclusion"));
    for (size_t i = 0; i < json_array_size(observed); i++) {
        const json_t *observation = json_array_get(observed, i);
        add_section(card, field_text(observation, "text"), field_text(observation, "quote"), true);
    }
    add_sentences(card, "Inferred", json_object_get(report, "inferred"));
    add_sentences(card, "Not known", json_object_get(report, "unknown"));
    if (*field_text(report, "runbook") != '\0') {
        AUTO_FREE char *note =
            xformat("From the %s runbook, on %s: %s.", field_text(report, "runbook"),
                    field_text(report, "host"), field_text(report, "method"));
        json_object_set_new(card, "note", shortened(note, TEXT_LIMIT));
    }
    return true;
}

static void add_step(json_t *card, const char *heading, const json_t *step) {
    AUTO_BUFFER command = {0};
    story_add_command(&command, json_object_get(step, "argv"));
    add_section(card, heading, buffer_text(&command), true);
}

static bool fill_proposal(json_t *card, const json_t *proposal) {
    const json_t *steps = json_object_get(proposal, "steps");
    set_look(card, "proposal", "proposal", "warning", "Nothing runs until a person signs it.");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        AUTO_FREE char *heading = xformat("Step %zu, on %s", i + 1, field_text(step, "host"));
        add_step(card, heading, step);
        add_section(card, "Risk", field_text(step, "risk"), false);
        add_section(card, "Undo", field_text(step, "undo"), false);
    }
    add_command(card, "hook-approve approve --key ~/.ssh/id_ed25519", field_text(proposal, "id"));
    add_command(card, "hook-approve reject", field_text(proposal, "id"));
    return true;
}

/* An approval needs no card of its own: its execution names the signer. */
static bool fill_approval(json_t *card, const json_t *approval) {
    AUTO_FREE char *text = xformat("%s rejected the proposed fix. The alert still needs a person.",
                                   field_text(approval, "actor"));
    set_look(card, "rejection", "fix rejected", "warning", text);
    add_section(card, "Reason", field_text(approval, "reason"), false);
    return field_is(approval, "decision", "rejected");
}

static bool fill_execution(json_t *card, const json_t *execution) {
    const bool done = field_is(execution, "outcome", "done");
    const bool failed = field_is(execution, "outcome", "failed");
    AUTO_FREE char *text =
        xformat("Signed by %s. %s", field_text(execution, "actor"),
                done ? "It counts as held once the alert ends." : "It will not be run again.");
    set_look(card, "execution",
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
            add_section(card, "It said", field_text(step, "errors"), true);
    }
    return true;
}

static bool fill_verification(json_t *card, const json_t *verification) {
    const json_t *held = json_object_get(verification, "held");
    AUTO_FREE char *text = xformat("%s.", field_text(verification, "reason"));
    if (*text >= 'a' && *text <= 'z')
        *text += 'A' - 'a';
    if (json_is_boolean(held))
        set_look(card, "verification", json_is_true(held) ? "fix held" : "fix did not hold",
                 json_is_true(held) ? "good" : "urgent", text);
    else
        set_look(card, "verification", "fix not proved", "plain", text);
    return true;
}

static json_t *shown_labels(const json_t *record) {
    json_t *shown = json_object(), *value;
    const char *name;
    json_object_foreach (json_object_get(record, "labels"), name, value) {
        if (json_is_string(value) && strlen(name) <= LABEL_LIMIT &&
            json_object_size(shown) < MOST_LABELS)
            json_object_set_new(shown, name, shortened(json_string_value(value), LABEL_LIMIT));
    }
    return shown;
}

static json_t *blank_card(const json_t *record) {
    json_t *card =
        record_following("card", id_derive(field_text(record, "id"), "card").text, record);
    field_copy(card, record, "at");
    field_set_text(card, "record", field_text(record, "id"));
    if (*field_text(card, "importance") == '\0')
        field_set_text(card, "importance", field_text(record, "level"));
    json_object_set_new(card, "title", shortened(field_text(record, "title"), TITLE_LIMIT));
    json_object_set_new(card, "labels", shown_labels(record));
    json_object_set_new(card, "sections", json_array());
    json_object_set_new(card, "commands", json_array());
    return card;
}

json_t *card_for(const json_t *record) {
    static const struct {
        const char *kind;
        bool (*fill)(json_t *card, const json_t *record);
    } fillers[] = {
        {"event", fill_event},         {"report", fill_report},
        {"proposal", fill_proposal},   {"approval", fill_approval},
        {"execution", fill_execution}, {"verification", fill_verification},
    };
    for (size_t i = 0; i < COUNT(fillers); i++) {
        if (!field_is(record, "kind", fillers[i].kind))
            continue;
        json_auto_t *card = blank_card(record);
        return fillers[i].fill(card, record) ? json_incref(card) : NULL;
    }
    return NULL;
}
