/* What a person hands in and is asked, before a key is touched. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/*
 * Reads one record of a kind from a file, or from stdin if path is NULL or "-", and leaves a new
 * reference. maker is the command that prints such a record, for the error.
 */
bool ask_read(const char *path, const char *kind, const char *maker, json_t **record,
              struct error *error);

/* Shows a proposal and asks on the terminal itself, so that no pipe can answer for the person. */
bool ask_consent(const json_t *proposal, const char *question, struct error *error);
