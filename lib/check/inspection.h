/* The built-in checks, each of which looks at one file. */
#pragma once

#include "check/contents.h"
#include "finding/result.h"

#include <regex.h>

/* A "forbid.NAME" or "require.NAME". */
struct line_rule {
    const char *name;
    bool forbids;
    regex_t pattern;
};

struct inspection {
    const struct config_section *group;
    struct check_result *result;
    struct line_rule *rules;
    size_t rule_count;

    const struct contents *file;
    const char *text; /* The file's, and where it ends. */
    const char *end;
    const char *code; /* Of the check that is running, as is its advice. */
    const char *advice;
    int reported;
    json_t *blamed; /* "CODE PATH" of each fault that an earlier commit was blamed for. */
};

/* Adds an error at a place in the text, or, if that is NULL, of the whole file. */
void inspection_report(struct inspection *inspection, const char *at, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A line without its ending. Start with {0}. */
struct text_line {
    const char *start;
    size_t length;
    const char *next;
};

bool inspection_next_line(const struct inspection *inspection, struct text_line *line);

/* In inspect_lines.c. */
void inspect_conflicts(struct inspection *inspection);
void inspect_line_count(struct inspection *inspection);
void inspect_line_widths(struct inspection *inspection);
void inspect_header(struct inspection *inspection);
void inspect_rules(struct inspection *inspection);

/* In inspect_file.c. */
void inspect_size(struct inspection *inspection);
void inspect_keys(struct inspection *inspection);
void inspect_shebang(struct inspection *inspection);
void inspect_execute_bit(struct inspection *inspection);
void inspect_json(struct inspection *inspection);

/* Whether inspect_keys would find any. */
bool contents_hold_key(const struct contents *file);
