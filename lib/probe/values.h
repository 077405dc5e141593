/*
 * The named values of a runbook: an alert's labels, and what its findings captured. Both are
 * outside text, so a value enters a command only as a whole argument, and only after it has been
 * checked.
 *
 * Values are kept in a JSON object. "NAME" is a string; "NAME..." is an array of arguments.
 * "NAME?" in a command is an empty argument if there is no such value.
 */
#pragma once

#include "base/list.h"

#include <jansson.h>

/* The value that every runbook has: what "[probe] read" opens. */
#define VALUES_READ "read"

/* For loading a runbook: each {NAME} is a whole word, a known name, and not the program. */
bool values_check_command(const char *command, bool names_program, const struct list *known,
                          struct error *error);

/* Returns NULL if text is fit to be an argument of that type (as in [value]), or why not. */
const char *values_fault(const char *text, const char *type);

/*
 * Adds a command's words. Fails with EX_NOINPUT if a value is not set, EX_DATAERR if it is unfit.
 */
bool values_fill_command(const json_t *values, const char *command, struct list *argv,
                         struct error *error);

/* Replaces each {NAME} in a sentence, for people to read. The caller frees the result. */
char *values_fill_text(const json_t *values, const char *sentence);
