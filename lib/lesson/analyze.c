/* "hook-guard analyze": what is refused, and what keeps failing. */
#include "lesson/verb.h"

#include "base/text.h"
#include "cli/records.h"
#include "lesson/friction.h"
#include "json/field.h"

#include <stdio.h>

enum { MOST_SHOWN = 15 };

static void tell_friction(struct buffer *out, const json_t *friction) {
    const int64_t sessions = field_integer(friction, "sessions");
    AUTO_BUFFER heading = {0};
    buffer_printf(&heading, "%6lld  %s, ", (long long)field_integer(friction, "count"),
                  field_text(friction, "subject"));
    if (sessions > 0)
        buffer_printf(&heading, "in %lld session%s, ", (long long)sessions, text_plural(sessions));
    text_add_line(out, "%slast at %s", heading.data, field_text(friction, "last_at"));
    if (*field_text(friction, "detail") != '\0')
        text_add_line(out, "        %s", field_text(friction, "detail"));
    if (*field_text(friction, "example") != '\0')
        text_add_line(out, "        latest: %.200s", field_text(friction, "example"));
    if (*field_text(friction, "lesson") != '\0')
        text_add_line(out, "        lesson %s (%s)", field_text(friction, "lesson"),
                      field_text(friction, "lesson_state"));
}

static void print_ranking(const char *heading, const json_t *ranked, int64_t period, bool text) {
    const size_t count = json_array_size(ranked);
    json_auto_t *shown = json_array();
    for (size_t i = 0; i < count && (!text || i < MOST_SHOWN); i++)
        json_array_append(shown, json_array_get(ranked, i));
    if (text)
        printf("%s in the last %s%s:\n", heading, duration_format(period).text,
               count > json_array_size(shown) ? " (the most frequent; --json gives all)" : "");
    records_print(text, shown, tell_friction, "        nothing");
}

bool lesson_analyze_verb(const struct lesson_request *request, struct error *error) {
    int64_t period = FRICTION_PERIOD;
    if (request->since != NULL && !duration_parse(request->since, &period))
        return fail(error, EX_USAGE, "--since takes a duration such as 7d, not \"%s\"",
                    request->since);
    const int64_t since = period < clock_now() ? clock_now() - period : 0;
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *refusals = json_array(), *failures = json_array();
    if (!friction_catch_up(&ledger, request->config, LEDGER_EXISTING, error))
        return false;
    if (ledger != NULL && (!friction_refusals(ledger, since, refusals, error) ||
                           !friction_failures(ledger, since, failures, error)))
        return false;
    print_ranking("Refused", refusals, period, request->text);
    print_ranking("Failed", failures, period, request->text);
    return true;
}
