/* A finding: one diagnostic of a linter or a check, as a record. See hookline-linters(5). */
#pragma once

#include "json/field.h"

enum finding_level { FINDING_ERROR, FINDING_WARNING, FINDING_NOTE };

/* What is not known is NULL, "" or 0, and null in the record. Lines and columns count from 1. */
struct finding {
    const char *tool;
    const char *file;
    int64_t line;
    int64_t column;
    const char *code;
    enum finding_level level;
    const char *message;
    const char *advice;
};

const char *finding_level_name(enum finding_level level);

/* A new reference to a finding record made now. The texts may hold any bytes. */
json_t *finding_record(const struct finding *finding);

/* Puts an array of those in order of file, line and column. Equals keep their order. */
void finding_sort(json_t *findings);
