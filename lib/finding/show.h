/* A run as people, programs and models read it. */
#pragma once

#include "finding/result.h"

enum show_format { SHOW_HUMAN, SHOW_JSON, SHOW_TOON };

/*
 * Takes "human", "json", "toon" or "auto"; NULL stands for $HOOK_FORMAT, or else "auto", which is
 * TOON if a coding agent is calling, and otherwise human. Fails with EX_USAGE.
 */
bool show_format_choose(const char *name, enum show_format *format, struct error *error);

/*
 * Adds a summary with timings, then the findings and output of each result, in order. Unless
 * verbose, it adds nothing for a run that passed with no findings.
 */
void show_run(struct buffer *out, const struct check_run *run, enum show_format format,
              bool verbose);

/* A new object of some members of a record, whose keys have spaces between: a row of a table. */
json_t *show_row(const json_t *record, const char *keys);
