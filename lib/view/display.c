#include "view/display.h"

#include "base/text.h"
#include "view/trace.h"
#include "json/field.h"

#define BYTES_INDENT "          | "

enum { MARGIN = 2, AFTER_TIME = 10 };

static const struct stage_column {
    const char *heading;
    size_t at;
} stage_columns[] = {{"received", MARGIN}, {"judged", 14},   {"notified", 24},
                     {"investigated", 35}, {"a person", 49}, {"condition", 59},
                     {"fix", 70}};

static void add_headings(struct screen *screen) {
    for (size_t i = 0; i < COUNT(stage_columns); i++) {
        screen_tab(screen, stage_columns[i].at);
        screen_add(screen, "none", stage_columns[i].heading);
    }
    screen_end_line(screen);
}

/* To its largest unit. */
static char *say_age(const char *when) {
    int64_t at;
    if (!time_parse(when, &at) || clock_now() - at < MINUTE)
        return xstrdup("just now");
    const struct time_text age = duration_format(clock_now() - at);
    return xformat("%.*s ago", (int)strcspn(age.text, " "), age.text);
}

static void add_row(struct screen *screen, const json_t *row) {
    const bool waits = *field_text(row, "waits") != '\0';
    const int64_t alerts = field_integer(row, "alerts");
    AUTO_FREE char *times = alerts > 1 ? xformat(" (%lld times)", (long long)alerts) : xstrdup("");
    AUTO_FREE char *age = say_age(field_text(row, "at"));
    const size_t tail = strlen(field_text(row, "short")) + strlen(times) + MARGIN;
    screen_add(screen, "waiting", waits ? "! " : "  ");
    screen_fit(screen, field_is(row, "status", "firing") || waits ? "bold" : NULL,
               field_text(row, "title"), screen->width > tail ? screen->width - tail : 0);
    screen_add(screen, "none", times);
    screen_right(screen, "none", field_text(row, "short"), screen->width);
    screen_end_line(screen);
    for (size_t i = 0; i < COUNT(stage_columns); i++) {
        const json_t *stage = json_array_get(json_object_get(row, "stages"), i);
        screen_tab(screen, stage_columns[i].at);
        screen_fit(screen, field_text(stage, "tone"), i == 0 ? age : field_text(stage, "text"),
                   i + 1 < COUNT(stage_columns) ? stage_columns[i + 1].at - 1 : screen->width);
    }
    screen_end_line(screen);
}

void display_episode(struct screen *screen, const json_t *row) {
    add_headings(screen);
    add_row(screen, row);
}

static void add_numbers(struct screen *screen, const json_t *numbers) {
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        const json_t *number = json_array_get(numbers, i);
        screen_tab(screen, i % 2 == 0 ? MARGIN : stage_columns[4].at);
        screen_add(screen, "bold", field_text(number, "text"));
        screen_printf(screen, NULL, " %s", field_text(number, "label"));
        if (i % 2 == 1)
            screen_end_line(screen);
    }
}

void display_board(struct screen *screen, const json_t *board) {
    const json_t *rows = json_object_get(board, "rows");
    const bool calm = field_integer(json_object_get(board, "waiting"), "total") == 0;
    screen_wrap(screen, calm ? "good" : "waiting", field_text(board, "sentence"));
    screen_end_line(screen);
    add_numbers(screen, json_object_get(board, "numbers"));
    if (json_array_size(rows) == 0)
        return;
    screen_end_line(screen);
    add_headings(screen);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        screen_end_line(screen);
        add_row(screen, json_array_get(rows, i));
    }
    if (json_is_integer(json_object_get(board, "next"))) {
        screen_end_line(screen);
        screen_wrap(screen, "none", "There are older ones: give a larger --limit, or --waiting.");
    }
}

void display_why(struct screen *screen, const json_t *why) {
    enum { NAME_AT = 10, RESULT_AT = 22, TEXT_AT = 32 };
    const json_t *steps = json_object_get(why, "steps");
    if (*field_text(why, "title") != '\0') {
        screen_fit(screen, "bold", field_text(why, "title"), screen->width);
        screen_end_line(screen);
    }
    screen_wrap(screen, json_is_true(json_object_get(why, "paged")) ? "good" : "waiting",
                field_text(why, "answer"));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (i == 0)
            screen_end_line(screen);
        if (i == 0 || !field_is(json_array_get(steps, i - 1), "stage", field_text(step, "stage")))
            screen_add(screen, "none", field_text(step, "stage"));
        screen_tab(screen, NAME_AT);
        screen_add(screen, NULL, field_text(step, "name"));
        if (screen->column >= RESULT_AT)
            screen_end_line(screen);
        screen_tab(screen, RESULT_AT);
        screen_fit(screen, field_text(step, "tone"), field_text(step, "result"), TEXT_AT - 1);
        screen_tab(screen, TEXT_AT);
        screen_wrap(screen, NULL, field_text(step, "text"));
    }
}

/* A NUL would end the text early. */
static char *without_nuls(const json_t *string) {
    AUTO_BUFFER text = {0};
    const char *bytes = json_string_value(string);
    for (size_t at = 0; at < json_string_length(string); at += strlen(bytes + at) + 1)
        buffer_printf(&text, "%s%s", at > 0 ? "\\x00" : "", bytes + at);
    return buffer_detach(&text);
}

void display_bytes(struct screen *screen, const json_t *record) {
    json_auto_t *parts = trace_bytes(record);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        AUTO_FREE char *text = without_nuls(json_object_get(part, "text"));
        screen_tab(screen, AFTER_TIME);
        screen_printf(screen, "none", "%s of %s", field_text(part, "name"),
                      field_text(record, "id"));
        screen_end_line(screen);
        text_add_indented(&screen->text, BYTES_INDENT, text);
    }
}

/* What was asked for: the command as it was given, or else as it ran, or a tool's arguments. */
static void add_request(struct buffer *out, const json_t *call) {
    const json_t *input = json_object_get(call, "input");
    if (*field_text(input, "command") != '\0')
        buffer_printf(out, "$ %s", field_text(input, "command"));
    else if (input != NULL)
        tree_write(out, input);
    else {
        buffer_add_text(out, "$ ");
        story_add_command(out, json_object_get(call, "argv"));
    }
}

static void add_ending(struct screen *screen, const json_t *call) {
    if (json_is_true(json_object_get(call, "refused")) || field_is(call, "state", "refused"))
        screen_add(screen, "waiting", "refused");
    else if (json_is_true(json_object_get(call, "timed_out")))
        screen_add(screen, "bad", "timed out");
    else if (json_is_integer(json_object_get(call, "exit")))
        screen_printf(screen, field_integer(call, "exit") == 0 ? "good" : "bad", "exit %lld in %s",
                      (long long)field_integer(call, "exit"),
                      duration_format(field_integer(call, "duration_ms")).text);
    else if (field_is(call, "who", "guard"))
        screen_add(
            screen, NULL,
            field_text(call, *field_text(call, "decision") != '\0' ? "decision" : "outcome"));
    else
        screen_add(screen, "bad",
                   field_is(call, "state", "not started") ? "not started" : "end unknown");
}

static void add_command(struct screen *screen, const char *lead, const json_t *call,
                        const json_t *record) {
    AUTO_BUFFER request = {0};
    add_request(&request, call);
    screen_add(screen, NULL, lead);
    if (*field_text(call, "host") != '\0')
        screen_printf(screen, NULL, " on %s", field_text(call, "host"));
    screen_add(screen, NULL, ": ");
    add_ending(screen, call);
    screen_right(screen, "none", field_text(record, "id"), screen->width);
    screen_end_line(screen);
    screen_tab(screen, AFTER_TIME);
    screen_add(screen, NULL, buffer_text(&request)); /* Wrapped, it would be another command. */
    screen_end_line(screen);
    if (*field_text(call, "reason") != '\0') {
        screen_tab(screen, AFTER_TIME);
        screen_wrap(screen, "waiting", field_text(call, "reason"));
    }
}

void display_tool_call(struct screen *screen, struct story *story, const json_t *record) {
    const struct time_text clock = story_clock(story, record, &screen->text);
    if (!field_is(record, "kind", "execution")) {
        const char *who = field_text(record, *field_text(record, "role") != '\0' ? "role" : "who");
        AUTO_FREE char *lead =
            field_is(record, "kind", "intent")
                ? xformat("%s  work node", clock.text)
                : xformat("%s  %s %s", clock.text, who, field_text(record, "what"));
        add_command(screen, lead, record, record);
        return;
    }
    const json_t *steps = json_object_get(record, "steps");
    AUTO_FREE char *lead = xformat("%s  fix by %s", clock.text, field_text(record, "actor"));
    for (size_t i = 0; i < json_array_size(steps); i++)
        add_command(screen, lead, json_array_get(steps, i), record);
}
