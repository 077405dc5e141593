#include "finding/show.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/user.h"
#include "json/toon.h"

#include <stdlib.h>

bool show_format_choose(const char *name, enum show_format *format, struct error *error) {
    static const char *const names[] = {"human", "json", "toon"};
    const char *source = name != NULL ? "--format" : "$HOOK_FORMAT";
    name = name != NULL ? name : getenv("HOOK_FORMAT");
    if (name == NULL || *name == '\0' || text_is(name, "auto"))
        name = user_is_agent() ? "toon" : "human";
    for (size_t i = 0; i < COUNT(names); i++) {
        if (text_is(name, names[i])) {
            *format = (enum show_format)i;
            return true;
        }
    }
    return fail(error, EX_USAGE, "%s is human, json, toon or auto, not \"%s\"", source, name);
}

json_t *show_row(const json_t *record, const char *keys) {
    AUTO_LIST columns = {0};
    list_split(&columns, keys, " ");
    json_t *row = json_object();
    for (size_t i = 0; i < columns.count; i++)
        field_copy(row, record, columns.items[i]);
    return row;
}

/* Whether a finding has advice that is not in the set yet. Once for each code is enough. */
static bool has_new_advice(json_t *given, const json_t *finding) {
    AUTO_FREE char *key = xformat("%s\n%s\n%s", field_text(finding, "tool"),
                                  field_text(finding, "code"), field_text(finding, "advice"));
    return *field_text(finding, "advice") != '\0' && json_object_get(given, key) == NULL &&
           json_object_set_new(given, key, json_true()) == 0;
}

/* A command's chatter is of no interest when it has passed. */
static bool shows_output(const struct check_result *result, bool verbose) {
    return result->output.length > 0 && (verbose || result_is_bad(result));
}

static void add_json(struct buffer *out, const struct check_run *run) {
    for (size_t i = 0; i < run->count; i++) {
        for (size_t j = 0; j < json_array_size(run->results[i].findings); j++) {
            tree_write(out, json_array_get(run->results[i].findings, j));
            buffer_add_byte(out, '\n');
        }
    }
    json_auto_t *record = check_run_record(run);
    tree_write(out, record);
    buffer_add_byte(out, '\n');
}

static void add_toon(struct buffer *out, const struct check_run *run, bool verbose) {
    json_auto_t *record = check_run_record(run), *document = show_row(record, "status ms");
    json_auto_t *results = json_array(), *findings = json_array(), *given = json_object();
    json_auto_t *advice = json_array(), *output = json_array();
    for (size_t i = 0; i < run->count; i++) {
        const json_t *summary = json_array_get(json_object_get(record, "results"), i);
        json_array_append_new(results, show_row(summary, "name status ms exit findings"));
        if (shows_output(&run->results[i], verbose))
            json_array_append_new(output, show_row(summary, "name output"));
        for (size_t j = 0; j < json_array_size(run->results[i].findings); j++) {
            const json_t *finding = json_array_get(run->results[i].findings, j);
            json_array_append_new(findings,
                                  show_row(finding, "tool file line column code level message"));
            if (has_new_advice(given, finding))
                json_array_append_new(advice, show_row(finding, "tool code advice"));
        }
    }
    json_object_set(document, "results", results);
    json_object_set(document, "findings", findings);
    if (json_array_size(advice) > 0)
        json_object_set(document, "advice", advice);
    if (json_array_size(output) > 0)
        json_object_set(document, "output", output);
    toon_write(out, document, TOON_USUAL);
    buffer_add_byte(out, '\n');
}

/* In the form that editors jump by. A message's further lines are indented under it. */
static void add_finding(struct buffer *out, const json_t *finding) {
    const char *file = field_text(finding, "file"), *message = field_text(finding, "message");
    const int64_t line = field_integer(finding, "line"), column = field_integer(finding, "column");
    const char *code = field_text(finding, "code"), *rest = strchrnul(message, '\n');
    AUTO_BUFFER text = {0};
    buffer_add_text(&text, *file != '\0' ? file : field_text(finding, "tool"));
    if (*file != '\0' && line > 0)
        buffer_printf(&text, ":%lld", (long long)line);
    if (*file != '\0' && line > 0 && column > 0)
        buffer_printf(&text, ":%lld", (long long)column);
    buffer_printf(&text, ": %s: %.*s", field_text(finding, "level"), (int)(rest - message),
                  message);
    if (*code != '\0')
        buffer_printf(&text, " [%s]", code);
    text_add_visible(out, text.data);
    buffer_add_byte(out, '\n');
    if (*rest != '\0' && rest[1] != '\0')
        text_add_indented(out, "    ", rest + 1);
}

static void add_details(struct buffer *out, const struct check_result *result, bool verbose) {
    json_auto_t *given = json_object();
    for (size_t i = 0; i < json_array_size(result->findings); i++) {
        const json_t *finding = json_array_get(result->findings, i);
        add_finding(out, finding);
        if (has_new_advice(given, finding))
            text_add_indented(out, "    advice: ", field_text(finding, "advice"));
    }
    if (shows_output(result, verbose)) {
        json_auto_t *text = tree_bytes(result->output.data, result->output.length);
        text_add_indented(out, "    ", json_string_value(text));
    }
}

static void add_summary(struct buffer *out, const struct check_result *result) {
    const int64_t found = (int64_t)json_array_size(result->findings);
    buffer_printf(out, "  %-7s %7s  ", result_status_name(result->status),
                  result->status != RESULT_SKIPPED ? duration_format(result->duration).text : "");
    text_add_visible(out, result->name);
    if (found > 0)
        buffer_printf(out, ": %lld finding%s", (long long)found, text_plural(found));
    if (result->exit_status != 0 && (found == 0 || result->status == RESULT_BROKEN))
        buffer_printf(out, "%s exit status %d", found > 0 ? "," : ":", result->exit_status);
    buffer_add_byte(out, '\n');
}

static void add_human(struct buffer *out, const struct check_run *run, bool verbose) {
    buffer_add_text(out, "hook-check: ");
    text_add_visible(out, run->name);
    buffer_printf(out, " %s in %s\n", check_run_passed(run) ? "passed" : "failed",
                  duration_format(run->duration).text);
    for (size_t i = 0; i < run->count; i++)
        add_summary(out, &run->results[i]);
    for (size_t i = 0; i < run->count; i++) {
        const struct check_result *result = &run->results[i];
        if (json_array_size(result->findings) == 0 && !shows_output(result, verbose))
            continue;
        buffer_add_byte(out, '\n');
        if (run->count > 1) {
            text_add_visible(out, result->name);
            buffer_add_text(out, ":\n");
        }
        add_details(out, result, verbose);
    }
}

void show_run(struct buffer *out, const struct check_run *run, enum show_format format,
              bool verbose) {
    bool has_news = verbose || !check_run_passed(run);
    for (size_t i = 0; i < run->count; i++)
        has_news = has_news || json_array_size(run->results[i].findings) > 0;
    if (!has_news)
        return;
    if (format == SHOW_JSON)
        add_json(out, run);
    else if (format == SHOW_TOON)
        add_toon(out, run, verbose);
    else
        add_human(out, run, verbose);
}
