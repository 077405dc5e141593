/* POSIX extended regular expressions, with the few RE2 spellings that Prometheus users type. */
#pragma once

#include "base/error.h"

#include <regex.h>

enum pattern_scope {
    PATTERN_WHOLE, /* Must match the whole text. */
    PATTERN_LINE,  /* May match anywhere; ^, $ and . go by lines. */
};

/*
 * Also takes \d \D \s \S \w \W, \t \n \r \f \v, (?:...), and (?i) at the start.
 * The caller calls regfree.
 */
bool pattern_compile(regex_t *pattern, const char *text, enum pattern_scope scope,
                     struct error *error);
