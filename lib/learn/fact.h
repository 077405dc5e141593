/* Plain facts: the only lines that a run can leave for later ones without a person. */
#pragma once

#include "probe/inquiry.h"

/* For a prompt. */
#define FACT_SHAPES                                                                                \
    "\"NAME listens on port N\", \"NAME runs as USER\", \"NAME logs to PATH\", \"NAME is "         \
    "configured in PATH\" or \"NAME keeps its data in PATH\""

/*
 * If line has one of the shapes and the run's own calls bear it out, returns the fact in our words,
 * which the caller frees, and sets *call to the one that does. Otherwise NULL.
 */
char *fact_prove(const struct inquiry *inquiry, const char *line, const json_t **call);

/* Whether text has the form that fact_prove gives. */
bool fact_is_well_formed(const char *text);
