/* The card of an investigation: its conclusion, how far to trust that, and what it cost. */
#include "notify/look.h"

#include "base/text.h"
#include "notify/card.h"

static const struct review_look {
    const char *verdict;
    const char *words;
    bool doubts;
} review_looks[] = {
    {"CONFIRMED", "confirmed", false},
    {"NEEDS_MORE_EVIDENCE", "needs more evidence", true},
    {"REJECTED", "rejected", true},
};

static const struct review_look *review_look_of(const json_t *report) {
    for (size_t i = 0; i < COUNT(review_looks); i++) {
        if (field_is(json_object_get(report, "review"), "verdict", review_looks[i].verdict))
            return &review_looks[i];
    }
    return NULL;
}

static void add_sentences(json_t *card, const char *heading, const json_t *sentences) {
    AUTO_LIST lines = {0};
    tree_to_list(sentences, &lines);
    AUTO_FREE char *text = list_join(&lines, "\n");
    card_add_section(card, heading, text, false);
}

/* A model chose the command, so the reader is shown that too: echo would print anything. */
static void add_observation(json_t *card, const json_t *observation) {
    AUTO_LIST lines = {0};
    AUTO_BUFFER text = {0};
    list_split(&lines, field_text(observation, "from"), "\n");
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(&text, "%s %s\n", i == 0 ? "$" : ">", lines.items[i]);
    buffer_add_text(&text, field_text(observation, "quote"));
    AUTO_FREE char *heading = xstrdup(field_text(observation, "text"));
    if (text_ends(heading, "."))
        heading[strlen(heading) - 1] = '\0';
    card_add_section(card, heading, buffer_text(&text), true);
}

static void add_review(json_t *card, const json_t *report) {
    const struct review_look *look = review_look_of(report);
    const json_t *review = json_object_get(report, "review");
    if (look == NULL)
        return;
    AUTO_BUFFER text = {0};
    buffer_printf(&text, "The reviewer's verdict: %s", look->words);
    if (field_integer(review, "rounds") > 1)
        buffer_printf(&text, ", after %lld rounds", (long long)field_integer(review, "rounds"));
    buffer_printf(&text, ". %s", field_text(review, "reason"));
    card_add_section(card, "Review", text_trim(text.data), false);
}

static void add_dead_hypotheses(json_t *card, const json_t *dead) {
    json_auto_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(dead); i++) {
        const char *idea = field_text(json_array_get(dead, i), "hypothesis"),
                   *why = field_text(json_array_get(dead, i), "why");
        tree_append(lines, "%.*s%s%s", (int)(strlen(idea) - text_ends(idea, ".")), idea,
                    *why != '\0' ? ": " : "", why);
    }
    add_sentences(card, "Ruled out", lines);
}

static void add_cost(struct buffer *note, const json_t *spender) {
    const json_t *cost = json_object_get(spender, "cost_usd");
    if (json_is_number(cost))
        buffer_printf(note, "$%.4f", json_number_value(cost));
    else
        buffer_add_text(note, "unknown");
}

static void add_bill(struct buffer *note, const json_t *report) {
    const json_t *roles = json_object_get(report, "roles");
    buffer_printf(note, " Model: %s. Cost: ", field_text(report, "model"));
    add_cost(note, report);
    for (size_t i = 0; i < json_array_size(roles); i++) {
        buffer_printf(note, "%s%s ", i == 0 ? " (" : ", ",
                      field_text(json_array_get(roles, i), "role"));
        add_cost(note, json_array_get(roles, i));
    }
    buffer_add_text(note, json_array_size(roles) > 0 ? ")." : ".");
}

static void add_note(json_t *card, const json_t *report) {
    const char *runbook = field_text(report, "runbook"), *method = field_text(report, "method"),
               *class = field_text(json_object_get(report, "triage"), "class");
    AUTO_BUFFER note = {0};
    if (json_is_true(json_object_get(report, "rehearsal")))
        buffer_add_text(&note, "A recorded run was replayed; this is not a new finding.");
    if (*runbook != '\0')
        buffer_printf(&note, " From the %s runbook, on %s: %s.", runbook,
                      field_text(report, "host"), method);
    else if (*method != '\0' && *field_text(report, "model") != '\0')
        buffer_printf(&note, " On %s: %s.", field_text(report, "host"), method);
    if (*class != '\0')
        buffer_printf(&note, " Triage: %s.", class);
    if (card_is_finding(report))
        buffer_printf(&note, " Model: %s. Its cost is in the run's report.",
                      field_text(report, "model"));
    else if (*field_text(report, "model") != '\0')
        add_bill(&note, report);
    if (json_is_true(json_object_get(report, "recheck")))
        buffer_add_text(&note, " This condition is taken for noise, and was due for a fresh look.");
    if (field_integer(report, "suggestions") > 0)
        buffer_add_text(&note, " It left something to remember: see hook-probe memory.");
    if (note.length > 0)
        card_set(card, "note", text_trim(note.data), TEXT_LIMIT);
}

/* A phone shows little but the heading, so it carries the chief reason not to act on the rest. */
static void set_look(json_t *card, const json_t *report) {
    const struct review_look *review = review_look_of(report);
    const bool done = field_is(report, "outcome", "done"),
               doubted = review != NULL && review->doubts;
    AUTO_FREE char *finding = xformat("%s's finding", field_text(report, "role"));
    card_set_look(card, "report",
                  json_is_true(json_object_get(report, "rehearsal")) ? "rehearsal"
                  : card_is_finding(report)                          ? finding
                  : *field_text(report, "ended_by") != '\0'          ? "report, cut short"
                  : !done                                            ? "not investigated"
                  : doubted                                          ? "report, not confirmed"
                  : *field_text(report, "question") != '\0'          ? "answer"
                                                                     : "report",
                  done && !doubted ? "plain" : "warning", field_text(report, "conclusion"));
}

/* That there was nothing to check with is on record, but is no reason to interrupt anyone. */
static bool is_empty(const json_t *report) {
    return field_is(report, "outcome", "done") && *field_text(report, "question") == '\0' &&
           !card_is_finding(report) && !json_is_true(json_object_get(report, "rehearsal")) &&
           json_is_null(json_object_get(report, "runbook")) &&
           json_is_null(json_object_get(report, "model"));
}

bool card_fill_report(json_t *card, const json_t *report) {
    const json_t *observed = json_object_get(report, "observed");
    const char *question = field_text(report, "question");
    if (json_is_string(json_object_get(report, "held")) || is_empty(report))
        return false;
    set_look(card, report);
    if (card_is_finding(report))
        field_copy(card, report, "role");
    if (*question != '\0')
        card_set(card, "question", question, TEXT_LIMIT);
    card_add_section(card, "Question", question, false);
    add_review(card, report);
    for (size_t i = 0; i < json_array_size(observed); i++)
        add_observation(card, json_array_get(observed, i));
    add_sentences(card, "Inferred", json_object_get(report, "inferred"));
    add_dead_hypotheses(card, json_object_get(report, "dead_hypotheses"));
    add_sentences(card, "Not known", json_object_get(report, "unknown"));
    add_note(card, report);
    if (*field_text(report, "episode") != '\0')
        card_add_command(card, "hook-probe follow", field_text(report, "episode"),
                         "\"your question\"");
    return true;
}
