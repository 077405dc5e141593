/* What is said of each kind of record. story.c lays it out. */
#include "record/story.h"

#include "base/text.h"
#include "base/words.h"
#include "json/field.h"

/* A teller adds a headline and then any further lines, as raw text: story_tell makes it safe. */
typedef void teller(const json_t *record, struct buffer *out);

void story_add_command(struct buffer *out, const json_t *argv) {
    for (size_t i = 0; i < json_array_size(argv); i++) {
        const char *word = json_string_value(json_array_get(argv, i));
        buffer_add_text(out, i > 0 ? " " : "");
        words_add_quoted(out, word != NULL ? word : "");
    }
}

static void add_cost(const json_t *priced, struct buffer *out) {
    const json_t *cost = json_object_get(priced, "cost_usd");
    if (!json_is_number(cost))
        buffer_add_text(out, ", at an unknown cost");
    else
        buffer_printf(out, json_number_value(cost) > 0 ? ", for $%.5f" : ", for $%.0f",
                      json_number_value(cost));
}

static void tell_receipt(const json_t *receipt, struct buffer *out) {
    if (*field_text(receipt, "beat") != '\0') {
        buffer_printf(out, "a beat of %s", field_text(receipt, "beat"));
        return;
    }
    const size_t text = strlen(field_text(receipt, "body"));
    const char *encoded = field_text(receipt, "body_base64");
    buffer_printf(out, "%zu bytes from %s", text + strcspn(encoded, "=") * 3 / 4,
                  field_text(receipt, "source"));
}

static void tell_event(const json_t *event, struct buffer *out) {
    const json_t *verdict = json_object_get(event, "verdict");
    buffer_printf(out, "%s, %s: ", field_text(event, "status"), field_text(event, "level"));
    text_add_visible(out, field_text(event, "title"));
    if (*field_text(event, "notice") != '\0')
        buffer_printf(out, "\n%s", field_text(event, "notice"));
    if (verdict != NULL)
        buffer_printf(out, "\njudged %s by the %s route", field_text(verdict, "importance"),
                      field_text(verdict, "route"));
    if (verdict != NULL)
        add_cost(verdict, out);
    if (*field_text(event, "held") != '\0')
        buffer_printf(out, "; held from people: %s", field_text(event, "held"));
}

static void tell_call(const json_t *call, struct buffer *out) {
    const struct time_text took = duration_format(field_integer(call, "duration_ms"));
    const char *who = field_text(call, *field_text(call, "role") != '\0' ? "role" : "who");
    if (*field_text(call, "model") == '\0') {
        buffer_printf(out, "%s %s: ", who, field_text(call, "what"));
        if (json_is_true(json_object_get(call, "refused")))
            buffer_printf(out, "refused: %s", field_text(call, "reason"));
        else if (*field_text(call, "decision") != '\0')
            buffer_add_text(out, field_text(call, "decision"));
        else
            buffer_printf(out, "exit %lld in %s", (long long)field_integer(call, "exit"),
                          took.text);
        return;
    }
    buffer_printf(out, "%s asked %s: %s", who, field_text(call, "model"), took.text);
    add_cost(call, out);
    if (*field_text(call, "error") != '\0')
        buffer_printf(out, "; %s", field_text(call, "error"));
}

/* A ruling, an ack or a silence. */
static void tell_word(const json_t *word, struct buffer *out) {
    if (field_is(word, "kind", "silence"))
        buffer_printf(out, "%s until %s, by %s", field_text(word, "matchers"),
                      field_text(word, "ends_at"), field_text(word, "owner"));
    else
        buffer_printf(out, "%s %s %s",
                      field_is(word, "kind", "ack") ? "taken" : field_text(word, "ruling"),
                      json_is_true(json_object_get(word, "inferred")) ? "as inferred by" : "by",
                      field_text(word, "actor"));
    if (*field_text(word, "reason") != '\0')
        buffer_printf(out, ": %s", field_text(word, "reason"));
}

static void tell_press(const json_t *press, struct buffer *out) {
    const bool refused = *field_text(press, "wanted") != '\0';
    buffer_printf(out, "%s by %s", field_text(press, refused ? "wanted" : "action"),
                  field_text(press, "actor"));
    if (*field_text(press, "channel") != '\0')
        buffer_printf(out, ", in %s", field_text(press, "channel"));
    if (refused)
        buffer_printf(out, "; refused: %s", field_text(press, "reason"));
}

static void tell_report(const json_t *report, struct buffer *out) {
    if (*field_text(report, "role") != '\0')
        buffer_printf(out, "from the %s: ", field_text(report, "role"));
    if (!field_is(report, "outcome", "done"))
        buffer_printf(out, "%s: ", field_text(report, "outcome"));
    buffer_add_text(out, field_text(report, "conclusion"));
}

static void tell_steps(const json_t *record, struct buffer *out) {
    const json_t *steps = json_object_get(record, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        buffer_add_text(out, out->length > 0 ? "\n" : "");
        story_add_command(out, json_object_get(step, "argv"));
        if (json_is_integer(json_object_get(step, "exit")))
            buffer_printf(out, " (exit %lld)", (long long)field_integer(step, "exit"));
        else if (*field_text(step, "state") != '\0')
            buffer_printf(out, " (%s)", field_text(step, "state"));
    }
}

static void tell_approval(const json_t *approval, struct buffer *out) {
    buffer_printf(out, "%s by %s", field_text(approval, "decision"), field_text(approval, "actor"));
    if (*field_text(approval, "reason") != '\0')
        buffer_printf(out, ": %s", field_text(approval, "reason"));
    if (*field_text(approval, "key") != '\0')
        buffer_printf(out, "\nwith the key %s", field_text(approval, "key"));
    if (field_is(approval, "proof", "press"))
        buffer_printf(out, "\nby a press from %s, countersigned by the node",
                      field_text(approval, "via"));
}

static void tell_execution(const json_t *execution, struct buffer *out) {
    buffer_add_text(out, field_text(execution, "outcome"));
    if (*field_text(execution, "reason") != '\0')
        buffer_printf(out, ": %s", field_text(execution, "reason"));
    tell_steps(execution, out);
}

static void tell_verification(const json_t *verification, struct buffer *out) {
    const json_t *held = json_object_get(verification, "held");
    buffer_printf(out, "%s%s: %s",
                  json_is_true(held)    ? "the fix held"
                  : json_is_false(held) ? "the fix did not hold"
                                        : "not proved",
                  json_is_true(json_object_get(verification, "provisional")) ? ", so far" : "",
                  field_text(verification, "reason"));
}

static void tell_freeze(const json_t *freeze, struct buffer *out) {
    buffer_printf(out, "%s %s fixes", field_text(freeze, "actor"),
                  json_is_true(json_object_get(freeze, "frozen")) ? "froze" : "thawed");
    if (*field_text(freeze, "reason") != '\0')
        buffer_printf(out, ": %s", field_text(freeze, "reason"));
}

static void tell_access(const json_t *access, struct buffer *out) {
    buffer_printf(out, "%s %s the token of %s", field_text(access, "actor"),
                  field_text(access, "action"), field_text(access, "holder"));
}

static void tell_delivery(const json_t *delivery, struct buffer *out) {
    buffer_printf(out, "%s card to %s: %s", field_text(delivery, "card_kind"),
                  field_text(delivery, "channel"), field_text(delivery, "state"));
    if (field_is(delivery, "state", "folded"))
        buffer_add_text(out, " into a digest");
    if (*field_text(delivery, "error") != '\0')
        buffer_printf(out, " (%s)", field_text(delivery, "error"));
}

static void tell_reject(const json_t *reject, struct buffer *out) {
    buffer_printf(out, "by %s: %s", field_text(reject, "program"), field_text(reject, "reason"));
}

static void tell_suggestion(const json_t *suggestion, struct buffer *out) {
    buffer_printf(out, "%s, %s: %s", field_text(suggestion, "target"),
                  field_text(suggestion, "state"), field_text(suggestion, "text"));
}

static void tell_draft(const json_t *draft, struct buffer *out) {
    buffer_printf(out, "of the runbook %s", field_text(draft, "target"));
}

static void tell_revision(const json_t *revision, struct buffer *out) {
    buffer_printf(out, "%s %s, by %s", field_text(revision, "action"),
                  field_text(revision, "target"), field_text(revision, "actor"));
}

static void tell_plan(const json_t *plan, struct buffer *out) {
    const char *gap = strstr(field_text(plan, "statement"), "\n\n");
    buffer_printf(out, "signed by %s for %s%s", field_text(plan, "actor"), field_text(plan, "node"),
                  gap != NULL ? gap + 1 : "");
}

static void tell_intent(const json_t *intent, struct buffer *out) {
    buffer_add_text(out, field_text(json_object_get(intent, "input"), "command"));
}

static void tell_pruned(const json_t *pruned, struct buffer *out) {
    buffer_printf(out, "it was a record of the kind %s", field_text(pruned, "was"));
}

static void tell_repeats(const json_t *repeats, struct buffer *out) {
    buffer_printf(out, "%lld more like it by now, all held as repeats",
                  (long long)field_integer(repeats, "count"));
}

static void tell_unknown(const json_t *record, struct buffer *out) {
    tree_write(out, record);
}

static teller *find_teller(const char *kind) {
    static const struct {
        const char *kind;
        teller *tell;
    } tellers[] = {
        {"receipt", tell_receipt},     {"event", tell_event},
        {"call", tell_call},           {"report", tell_report},
        {"proposal", tell_steps},      {"approval", tell_approval},
        {"execution", tell_execution}, {"verification", tell_verification},
        {"delivery", tell_delivery},   {"reject", tell_reject},
        {"ruling", tell_word},         {"ack", tell_word},
        {"silence", tell_word},        {"freeze", tell_freeze},
        {"access", tell_access},       {"suggestion", tell_suggestion},
        {"draft", tell_draft},         {"revision", tell_revision},
        {"press", tell_press},         {"plan", tell_plan},
        {"intent", tell_intent},       {"pruned", tell_pruned},
        {"repeats", tell_repeats},
    };
    for (size_t i = 0; i < COUNT(tellers); i++) {
        if (text_is(tellers[i].kind, kind))
            return tellers[i].tell;
    }
    return tell_unknown;
}

void story_describe(const json_t *record, struct buffer *out) {
    AUTO_BUFFER told = {0};
    find_teller(field_text(record, "kind"))(record, &told);
    buffer_add_text(out, told.length > 0 ? told.data : "-");
}
