#include "run/display.h"

#include "base/text.h"
#include "base/utf8.h"
#include "probe/inquiry.h"
#include "record/story.h"
#include "json/field.h"

enum { TEXT_WIDTH = 92, BAR_WIDTH = 24, CALL_WIDTH = 44, TITLE_WIDTH = 40, MOST_QUOTED_LINES = 12 };

void display_clipped(struct buffer *out, const char *text, size_t width) {
    AUTO_BUFFER visible = {0};
    AUTO_FREE char *line = xstrndup(text, strcspn(text, "\n"));
    text_add_visible(&visible, line);
    const bool fits = visible.length <= width && strlen(line) == strlen(text);
    buffer_add(out, buffer_text(&visible),
               fits ? visible.length
                    : utf8_fit(buffer_text(&visible), visible.length, width - strlen("...")));
    buffer_add_text(out, fits ? "" : "...");
}

/* The caller frees it. */
static char *price_of(const json_t *priced) {
    const json_t *cost = json_object_get(priced, "cost_usd");
    if (!json_is_number(cost))
        return xstrdup("$?");
    return xformat(json_number_value(cost) > 0 ? "$%.4f" : "$%.0f", json_number_value(cost));
}

static int64_t tokens_in(const json_t *tokens) {
    return field_integer(tokens, "input") + field_integer(tokens, "cache_read") +
           field_integer(tokens, "cache_write");
}

static const char *heading_of(const json_t *summary) {
    return field_text(summary, *field_text(summary, "question") != '\0' ? "question" : "title");
}

void display_run_row(struct buffer *out, const struct dossier *dossier) {
    const json_t *summary = dossier->summary;
    AUTO_FREE char *price = price_of(summary);
    buffer_printf(out, "%s  %.5s %.5s  %-11s %8s  ", field_text(summary, "id"),
                  field_text(summary, "at") + strlen("2000-"),
                  field_text(summary, "at") + strlen("2000-01-01T"), field_text(summary, "state"),
                  price);
    display_clipped(out, heading_of(summary), TITLE_WIDTH);
    if (field_integer(summary, "alerts") > 1)
        buffer_printf(out, " (+%lld)", (long long)field_integer(summary, "alerts") - 1);
    buffer_add_byte(out, '\n');
}

/* The caller frees it. */
static char *call_in_words(const json_t *call) {
    const json_t *tokens = json_object_get(call, "tokens");
    if (*field_text(call, "model") == '\0') {
        AUTO_FREE char *summary = call_summary(call);
        return *field_text(call, "shows") != '\0' ? xformat("check %s", field_text(call, "what"))
                                                  : xstrdup(summary);
    }
    if (*field_text(call, "error") != '\0')
        return xformat("model: %s", field_text(call, "error"));
    AUTO_FREE char *price = price_of(call);
    return xformat("model: %lld in, %lld out, %s", (long long)tokens_in(tokens),
                   (long long)field_integer(tokens, "output"), price);
}

static void add_call_words(struct buffer *out, const json_t *call, size_t width) {
    AUTO_FREE char *words = call_in_words(call);
    AUTO_FREE char *exit = xformat("exit %lld: ", (long long)field_integer(call, "exit"));
    AUTO_FREE char *role = *field_text(call, "role") != '\0'
                               ? xformat("[%s] ", field_text(call, "role"))
                               : xstrdup("");
    AUTO_FREE char *line =
        xformat("%s%s%s", role,
                json_is_true(json_object_get(call, "refused"))     ? "REFUSED: "
                : json_is_true(json_object_get(call, "timed_out")) ? "timed out: "
                : field_integer(call, "exit") != 0                 ? exit
                                                                   : "",
                words);
    display_clipped(out, line, width);
    buffer_add_byte(out, '\n');
}

static void add_call_lead(struct buffer *out, const json_t *call) {
    AUTO_BUFFER label = {0};
    text_add_visible(&label, field_text(call, "label"));
    buffer_printf(out, "  %-4s %7s  %s", buffer_text(&label),
                  duration_format(field_integer(call, "duration_ms")).text,
                  json_is_true(json_object_get(call, "rehearsal")) ? "(rehearsal) " : "");
}

void display_call(struct buffer *out, const json_t *call, size_t width) {
    const size_t start = out->length;
    add_call_lead(out, call);
    add_call_words(out, call, width - (out->length - start));
}

static void add_waterfall(struct buffer *out, const json_t *calls) {
    const json_t *call;
    size_t i;
    int64_t span = 1;
    json_array_foreach (calls, i, call) {
        const int64_t end = field_integer(call, "offset_ms") + field_integer(call, "duration_ms");
        span = end > span ? end : span;
    }
    buffer_add_text(out, json_array_size(calls) > 0 ? "\nCalls\n" : "");
    json_array_foreach (calls, i, call) {
        const int64_t start = field_integer(call, "offset_ms");
        const int64_t first = start * BAR_WIDTH / (span + 1);
        const int64_t last = (start + field_integer(call, "duration_ms")) * BAR_WIDTH / (span + 1);
        add_call_lead(out, call);
        for (int64_t cell = 0; cell < BAR_WIDTH; cell++)
            buffer_add_byte(out, cell < first || cell > last          ? '.'
                                 : *field_text(call, "model") != '\0' ? '='
                                                                      : '#');
        buffer_add_text(out, "  ");
        add_call_words(out, call, CALL_WIDTH + strlen("REFUSED: "));
    }
}

static void add_item(struct buffer *out, const char *text) {
    const size_t start = out->length;
    text_add_wrapped(out, "    ", *text != '\0' ? text : "(no words)", TEXT_WIDTH);
    out->data[start + 2] = '-';
}

static void add_lines(struct buffer *out, const char *indent, const char *text) {
    const char *end = text;
    for (int line = 0; line < MOST_QUOTED_LINES && *end != '\0'; line++)
        end += strcspn(end, "\n") + (strchr(end, '\n') != NULL);
    AUTO_FREE char *shown = xformat("%.*s%s", (int)(end - text), text, *end != '\0' ? "[...]" : "");
    text_add_indented(out, indent, shown);
}

static void add_observations(struct buffer *out, const json_t *observed) {
    const json_t *observation;
    size_t i;
    buffer_add_text(out, json_array_size(observed) > 0 ? "\nObserved\n" : "");
    json_array_foreach (observed, i, observation) {
        add_item(out, field_text(observation, "text"));
        add_lines(out, "      $ ", field_text(observation, "from"));
        add_lines(out, "      | ", field_text(observation, "quote"));
    }
}

static void add_sentences(struct buffer *out, const char *heading, const json_t *sentences) {
    AUTO_LIST items = {0};
    tree_to_list(sentences, &items);
    if (items.count > 0)
        buffer_printf(out, "\n%s\n", heading);
    for (size_t i = 0; i < items.count; i++)
        add_item(out, items.items[i]);
}

static void add_pair(struct buffer *out, const char *first, const char *second) {
    AUTO_FREE char *text = xformat("%s%s%s", first, *second != '\0' ? ": " : "", second);
    add_item(out, text);
}

static void add_team(struct buffer *out, const json_t *report) {
    const json_t *triage = json_object_get(report, "triage");
    const json_t *review = json_object_get(report, "review");
    const json_t *dead = json_object_get(report, "dead_hypotheses"), *item;
    size_t i;
    buffer_add_text(out, json_array_size(dead) > 0 ? "\nRuled out\n" : "");
    json_array_foreach (dead, i, item) {
        add_item(out, field_text(item, "hypothesis"));
        if (*field_text(item, "why") != '\0')
            text_add_wrapped(out, "      ", field_text(item, "why"), TEXT_WIDTH);
    }
    buffer_add_text(out, triage != NULL || review != NULL ? "\nReview\n" : "");
    if (triage != NULL) {
        AUTO_FREE char *lead = xformat("Triage, %s", field_text(triage, "class"));
        add_pair(out, lead, field_text(triage, "reason"));
    }
    if (review != NULL) {
        const int64_t rounds = field_integer(review, "rounds");
        const char *verdict = field_text(review, "verdict");
        AUTO_FREE char *lead = xformat("%s after %lld round%s", *verdict ? verdict : "No verdict",
                                       (long long)rounds, text_plural(rounds));
        add_pair(out, lead, field_text(review, "reason"));
    }
}

static void add_proposal(struct buffer *out, const json_t *proposal) {
    const json_t *step;
    size_t i;
    if (proposal == NULL)
        return;
    buffer_printf(out, "\nProposed, and not run: see hook-approve show %s\n",
                  field_text(proposal, "id"));
    json_array_foreach (json_object_get(proposal, "steps"), i, step) {
        AUTO_FREE char *risk = xformat("Risk: %s", field_text(step, "risk"));
        buffer_add_text(out, "  - ");
        story_add_command(out, json_object_get(step, "argv"));
        buffer_add_byte(out, '\n');
        text_add_wrapped(out, "    ", risk, TEXT_WIDTH);
    }
}

static void add_role_bills(struct buffer *out, const json_t *roles) {
    const json_t *role;
    size_t i;
    json_array_foreach (roles, i, role) {
        AUTO_FREE char *price = price_of(role);
        AUTO_BUFFER name = {0};
        text_add_visible(&name, field_text(role, "role"));
        buffer_printf(out, "      %-8s %-13s %2lld model, %2lld tool  ", price, buffer_text(&name),
                      (long long)field_integer(role, "model_calls"),
                      (long long)field_integer(role, "tool_calls"));
        text_add_visible(out, field_text(role, "model"));
        buffer_add_byte(out, '\n');
    }
}

static void add_bill(struct buffer *out, const json_t *summary) {
    const json_t *tokens = json_object_get(summary, "tokens");
    const int64_t turns = field_integer(summary, "model_calls"),
                  tools = field_integer(summary, "tool_calls");
    AUTO_FREE char *price = price_of(summary);
    buffer_printf(out, "\nBill  %s for %lld tool call%s",
                  json_is_number(json_object_get(summary, "cost_usd")) ? price : "an unknown cost",
                  (long long)tools, text_plural(tools));
    if (turns > 0)
        buffer_printf(out, " and %lld model call%s; tokens: %lld in, %lld cached, %lld out",
                      (long long)turns, text_plural(turns), (long long)tokens_in(tokens),
                      (long long)field_integer(tokens, "cache_read"),
                      (long long)field_integer(tokens, "output"));
    buffer_add_byte(out, '\n');
}

static void add_state(struct buffer *out, const struct dossier *dossier) {
    const json_t *summary = dossier->summary;
    buffer_printf(out, "Run   %s, %s", field_text(summary, "id"), field_text(summary, "state"));
    if (field_integer(summary, "duration_ms") > 0)
        buffer_printf(out, " after %s",
                      duration_format(field_integer(summary, "duration_ms")).text);
    if (*field_text(dossier->report, "model") != '\0')
        buffer_add_text(out, ", by ");
    text_add_visible(out, field_text(dossier->report, "model"));
    buffer_add_text(out, json_is_null(json_object_get(dossier->report, "model"))
                             ? ", made without a model\n"
                             : "\n");
}

/* Outside text is always indented, so that it cannot pose as one of our headings. */
void display_run(struct buffer *out, const struct dossier *dossier, bool waterfall) {
    const json_t *summary = dossier->summary, *report = dossier->report;
    if (waterfall) {
        buffer_add_text(out, *field_text(summary, "question") != '\0' ? "Question\n" : "Alert\n");
        text_add_wrapped(out, "  ", heading_of(summary), TEXT_WIDTH);
        if (field_integer(summary, "alerts") > 1)
            buffer_printf(out, "  (one of %lld related alerts)\n",
                          (long long)field_integer(summary, "alerts"));
        buffer_add_text(out, report != NULL ? "\n" : "");
    }
    if (report != NULL) {
        buffer_add_text(out, json_is_true(json_object_get(report, "rehearsal")) ? "Rehearsal\n"
                                                                                : "Conclusion\n");
        text_add_wrapped(out, "  ", field_text(report, "conclusion"), TEXT_WIDTH);
    }
    add_observations(out, json_object_get(report, "observed"));
    add_sentences(out, "Inferred", json_object_get(report, "inferred"));
    add_sentences(out, "Not known", json_object_get(report, "unknown"));
    add_team(out, report);
    add_proposal(out, dossier->proposal);
    if (waterfall)
        add_waterfall(out, dossier->calls);
    add_bill(out, summary);
    add_role_bills(out, json_object_get(summary, "roles"));
    add_state(out, dossier);
}
