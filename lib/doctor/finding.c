/* Findings, made and printed. They are apart from the checks, which hook-guard does not link. */
#include "doctor/exam.h"

#include "base/text.h"
#include "record/record.h"

#include <stdarg.h>
#include <stdio.h>

#define INDENT "                      "

enum { WIDTH = 100 };

enum { SENTENCE_SIZE = 2048 };

json_t *exam_find(struct exam *exam, enum result result, const char *subject, const char *format,
                  ...) {
    static const char *const names[] = {[RESULT_OK] = "ok",
                                        [RESULT_SKIPPED] = "skipped",
                                        [RESULT_WARN] = "warn",
                                        [RESULT_FAIL] = "fail"};
    char detail[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    json_t *finding = record_new("check", id_fresh().text);
    field_set_text(finding, "check", exam->check);
    field_set_text(finding, "subject", subject);
    field_set_text(finding, "result", names[result]);
    field_set_text(finding, "detail", detail);
    field_set_text(finding, "advice", NULL);
    json_array_append_new(exam->findings, finding);
    return finding;
}

void exam_advise(json_t *finding, const char *format, ...) {
    char advice[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice, sizeof advice, format, arguments);
    va_end(arguments);
    field_set_text(finding, "advice", advice);
}

static void add_finding(struct buffer *out, const json_t *finding) {
    const char *subject = field_text(finding, "subject");
    AUTO_FREE char *text =
        xformat("%s%s%s", subject, *subject != '\0' ? ": " : "", field_text(finding, "detail"));
    AUTO_BUFFER wrapped = {0};
    text_add_wrapped(&wrapped, INDENT, text, WIDTH);
    buffer_printf(out, "%-7s %-14s%s",
                  field_is(finding, "result", "fail") ? "FAIL" : field_text(finding, "result"),
                  field_text(finding, "check"), wrapped.data + strlen(INDENT));
    if (*field_text(finding, "advice") != '\0')
        text_add_wrapped(out, INDENT, field_text(finding, "advice"), WIDTH);
}

bool exam_report(const json_t *findings, bool as_text, struct error *error) {
    AUTO_BUFFER out = {0};
    int64_t failures = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        failures += field_is(finding, "result", "fail");
        if (as_text) {
            add_finding(&out, finding);
        } else {
            tree_write(&out, finding);
            buffer_add_byte(&out, '\n');
        }
    }
    fputs(buffer_text(&out), stdout);
    return failures == 0 || fail(error, EX_CONFIG, "%lld check%s failed", (long long)failures,
                                 text_plural(failures));
}
