#include "judge/display.h"

#include "base/text.h"
#include "json/field.h"

static long long count(const json_t *record, const char *key) {
    return field_integer(record, key);
}

static const char *fate(const json_t *event) {
    return *field_text(event, "held") != '\0' ? field_text(event, "held") : "sent";
}

static void show_silence(const json_t *silence, struct buffer *line) {
    const bool ends_one = *field_text(silence, "cause") != '\0';
    buffer_printf(line, "%s  %s %s  %s  by %s", field_text(silence, ends_one ? "cause" : "id"),
                  ends_one ? "ended" : "until", field_text(silence, "ends_at"),
                  field_text(silence, "matchers"), field_text(silence, "owner"));
    if (*field_text(silence, "reason") != '\0')
        buffer_printf(line, ": %s", field_text(silence, "reason"));
}

static void show_window(const json_t *window, struct buffer *line) {
    const char *until = field_text(window, "ends_at");
    buffer_printf(line, "[silence %s]  %s%s  %s  %s", field_text(window, "name"),
                  *until != '\0' ? "until " : "not now", until, field_text(window, "matchers"),
                  field_text(window, "reason"));
}

static void show_match(const json_t *match, struct buffer *line) {
    buffer_printf(line, "  matches %s  %s", field_text(match, "episode"),
                  field_text(match, "title"));
}

static void show_ack(const json_t *ack, struct buffer *line) {
    buffer_printf(line, "%s  acknowledged  %s", field_text(ack, "episode"),
                  field_text(ack, "title"));
}

static void show_ruling(const json_t *ruling, struct buffer *line) {
    buffer_printf(
        line, "%s  %s%s%s  %s", field_text(ruling, "episode"), field_text(ruling, "ruling"),
        json_is_true(json_object_get(ruling, "inferred")) ? " (inferred)" : "",
        json_is_true(json_object_get(ruling, "regret")) ? ", and a regret: the model had held it"
                                                        : "",
        field_text(ruling, "title"));
}

static void show_disagreement(const json_t *record, struct buffer *line) {
    const json_t *verdict = json_object_get(record, "verdict");
    const json_t *said =
        json_object_get(verdict, "overruled") ? json_object_get(verdict, "overruled") : verdict;
    buffer_printf(line, "%s  sender %-8s  judge %-8s %-5s  %s", field_text(record, "episode"),
                  field_text(record, "level"), field_text(said, "importance"),
                  json_is_false(json_object_get(said, "wake")) ? "quiet" : "",
                  field_text(record, "title"));
}

static void show_tally(const json_t *tally, struct buffer *line) {
    buffer_printf(
        line,
        "%lld to review. People ruled %lld useful and %lld noise; %lld more were inferred. "
        "Regrets: %lld of %lld quieted.",
        count(tally, "waiting"), count(tally, "useful"), count(tally, "noise"),
        count(tally, "inferred"), count(tally, "regrets"), count(tally, "quieted"));
}

static void add_call(struct buffer *line, const json_t *call) {
    const json_t *wake = json_object_get(call, "wake");
    buffer_printf(line, "%s%s%s", field_text(call, "importance"),
                  wake != NULL && *field_text(call, "importance") != '\0' ? "/" : "",
                  wake == NULL         ? ""
                  : json_is_true(wake) ? "wake"
                                       : "quiet");
}

static void show_case(const json_t *trial, struct buffer *line) {
    if (field_is(trial, "result", "right"))
        return;
    buffer_printf(line, "%-6s  case %lld, %s: ", field_text(trial, "result"),
                  count(trial, "number"), field_text(trial, "title"));
    if (field_is(trial, "result", "failed")) {
        buffer_add_text(line, field_text(trial, "error"));
        return;
    }
    add_call(line, json_object_get(trial, "verdict"));
    buffer_add_text(line, ", not ");
    add_call(line, json_object_get(trial, "expect"));
}

static void show_evaluation(const json_t *totals, struct buffer *line) {
    const json_t *cost = json_object_get(totals, "cost_usd");
    buffer_printf(line,
                  "%lld cases on %s: %lld right, %lld under-called, %lld over-called, %lld "
                  "unanswered. Cost: ",
                  count(totals, "cases"), field_text(totals, "model"), count(totals, "right"),
                  count(totals, "under"), count(totals, "over"), count(totals, "failed"));
    if (json_is_number(cost))
        buffer_printf(line, "$%.4f.", json_number_value(cost));
    else
        buffer_add_text(line, "unknown.");
}

static void show_rehearsed(const json_t *event, struct buffer *line) {
    const json_t *was = json_object_get(event, "was");
    if (json_is_true(json_object_get(event, "changed")))
        buffer_printf(line, "%s  %s/%s -> %s/%s  %s: %s", field_text(event, "at"),
                      field_text(was, "importance"), fate(was),
                      field_text(json_object_get(event, "verdict"), "importance"), fate(event),
                      field_text(event, "status"), field_text(event, "title"));
}

static void show_rehearsal(const json_t *totals, struct buffer *line) {
    buffer_printf(
        line, "Of %lld events, %lld would change. %lld would reach people, with %lld model calls.",
        count(totals, "events"), count(totals, "changed"), count(totals, "sent"),
        count(totals, "calls"));
}

void display_judgement(struct buffer *out, const json_t *record) {
    static const struct {
        const char *kind;
        void (*show)(const json_t *record, struct buffer *line);
    } showers[] = {
        {"silence", show_silence},       {"window", show_window},
        {"match", show_match},           {"ack", show_ack},
        {"ruling", show_ruling},         {"disagreement", show_disagreement},
        {"tally", show_tally},           {"case", show_case},
        {"evaluation", show_evaluation}, {"event", show_rehearsed},
        {"rehearsal", show_rehearsal},
    };
    AUTO_BUFFER line = {0};
    for (size_t i = 0; i < COUNT(showers); i++) {
        if (field_is(record, "kind", showers[i].kind))
            showers[i].show(record, &line);
    }
    text_add_visible(out, buffer_text(&line));
    buffer_add_text(out, line.length > 0 ? "\n" : "");
}
