/* A call's result, cut to what a model is shown of it. */
#include "agent/brief.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "json/field.h"

#include <stdlib.h>

enum { DEFAULT_OUTPUT_LIMIT = 8000 };

/* How many bytes an earlier cut took from this part, by the line that it left. */
static size_t cut_before(const char *part, size_t length) {
    static const char mark[] = " bytes cut]\n";
    const char *end = memmem(part, length, mark, strlen(mark));
    const char *start = end != NULL ? memrchr(part, '[', (size_t)(end - part)) : NULL;
    return start != NULL ? strtoul(start + 1, NULL, 10) : 0;
}

/* Cuts at the ends of lines where there are any. */
static void add_head_and_tail(struct buffer *out, const char *text, size_t limit) {
    const size_t length = strlen(text);
    if (length <= limit) {
        buffer_add_text(out, text);
        return;
    }
    size_t head = utf8_fit(text, length, limit / 2),
           tail = utf8_fit(text, length, length - limit / 2);
    const char *head_end = memrchr(text + head / 2, '\n', head - head / 2);
    const char *tail_start = memchr(text + tail, '\n', limit / 4);
    head = head_end != NULL ? (size_t)(head_end - text) : head;
    tail = tail_start != NULL ? (size_t)(tail_start - text) + 1 : tail;
    buffer_printf(out, "%.*s\n[%zu bytes cut; narrow the command to see them]\n%s", (int)head, text,
                  tail - head + cut_before(text + head, tail - head), text + tail);
}

size_t brief_output_limit(const struct config *config) {
    return (size_t)config_number(config_find(config, "probe", ""), "output-limit",
                                 DEFAULT_OUTPUT_LIMIT);
}

void brief_add_result(struct buffer *out, const struct config *config, const json_t *call) {
    const size_t limit = brief_output_limit(config);
    const char *output = field_text(call, "output"), *errors = field_text(call, "errors");
    buffer_printf(out, "%s: ", field_text(call, "label"));
    if (json_is_true(json_object_get(call, "refused"))) {
        buffer_printf(out, "refused, and not run: %s\n", field_text(call, "reason"));
        return;
    }
    if (json_is_true(json_object_get(call, "timed_out")))
        buffer_printf(out, "stopped after %s",
                      duration_format(field_integer(call, "duration_ms")).text);
    else
        buffer_printf(out, "exit %lld", (long long)field_integer(call, "exit"));
    buffer_add_text(out, *output == '\0' && *errors == '\0' ? ", no output\n" : "\n");
    add_head_and_tail(out, output, limit);
    if (*errors == '\0')
        return;
    buffer_add_text(out, text_ends(out->data, "\n") ? "[stderr]\n" : "\n[stderr]\n");
    add_head_and_tail(out, errors, limit / 4);
}
