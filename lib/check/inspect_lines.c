/* The built-in checks that go line by line. No message quotes a line, which may hold a secret. */
#include "check/inspection.h"

enum { MARKER_SIZE = 7, HEADER_LINES = 20 };

static bool is_marker(const struct text_line *line, const char *marker) {
    return line->length >= MARKER_SIZE && memcmp(line->start, marker, MARKER_SIZE) == 0 &&
           (line->length == MARKER_SIZE || line->start[MARKER_SIZE] == ' ');
}

/* One finding for each conflict. A row of = alone is none, since it also underlines headings. */
void inspect_conflicts(struct inspection *inspection) {
    bool is_open = false;
    for (struct text_line line = {0}; inspection_next_line(inspection, &line);) {
        const bool opens = is_marker(&line, "<<<<<<<"), closes = is_marker(&line, ">>>>>>>");
        if (opens || (!is_open && (closes || is_marker(&line, "|||||||"))))
            inspection_report(inspection, line.start, "a merge conflict's marker is left here");
        is_open = opens || (is_open && !closes);
    }
}

void inspect_line_count(struct inspection *inspection) {
    const int64_t limit = config_number(inspection->group, "max-lines", 0);
    const char *first_over = NULL;
    int64_t count = 0;
    for (struct text_line line = {0}; inspection_next_line(inspection, &line);) {
        if (count++ == limit)
            first_over = line.start;
    }
    if (first_over != NULL)
        inspection_report(inspection, first_over, "the file has %lld lines, and the limit is %lld",
                          (long long)count, (long long)limit);
}

void inspect_line_widths(struct inspection *inspection) {
    const int64_t limit = config_number(inspection->group, "max-columns", 0);
    for (struct text_line line = {0}; inspection_next_line(inspection, &line);) {
        const char *first_over = NULL;
        int64_t width = 0;
        for (size_t i = 0; i < line.length && (int64_t)line.length > limit; i++) {
            if ((line.start[i] & 0xC0) != 0x80 && width++ == limit)
                first_over = line.start + i;
        }
        if (first_over != NULL)
            inspection_report(inspection, first_over,
                              "the line has %lld characters, and the limit is %lld",
                              (long long)width, (long long)limit);
    }
}

/* An empty file, such as an __init__.py, has nothing to license. */
void inspect_header(struct inspection *inspection) {
    struct text_line line = {0};
    for (int count = 0; count < HEADER_LINES && inspection_next_line(inspection, &line); count++)
        continue;
    const size_t length = (size_t)(line.next - inspection->text);
    config_foreach_value (entry, inspection->group, "header") {
        if (length > 0 &&
            memmem(inspection->text, length, entry->value, strlen(entry->value)) == NULL)
            inspection_report(inspection, inspection->text, "the first %d lines lack \"%s\"",
                              HEADER_LINES, entry->value);
    }
}

static void inspect_rule(struct inspection *inspection, const struct line_rule *rule) {
    AUTO_BUFFER alone = {0};
    for (struct text_line line = {0}; inspection_next_line(inspection, &line);) {
        regmatch_t match;
        buffer_cut(&alone, 0);
        buffer_add(&alone, line.start, line.length);
        if (regexec(&rule->pattern, alone.data, 1, &match, 0) != 0)
            continue;
        if (!rule->forbids)
            return;
        inspection_report(inspection, line.start + match.rm_so,
                          "this matches the forbidden pattern \"%s\"", rule->name);
    }
    if (!rule->forbids)
        inspection_report(inspection, NULL, "no line matches the required pattern \"%s\"",
                          rule->name);
}

void inspect_rules(struct inspection *inspection) {
    inspection->advice = NULL;
    for (size_t i = 0; i < inspection->rule_count; i++) {
        inspection->code = inspection->rules[i].name;
        inspection->reported = 0;
        inspect_rule(inspection, &inspection->rules[i]);
    }
}
