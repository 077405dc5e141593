/* A role's part in a run: a conversation of its own, which shares nothing with any other. */
#pragma once

#include "agent/dialogue.h"

/*
 * Starts a dialogue whose first group is set. contract says what its answer must look like, and
 * stands apart from the role's file so that no edit there can break it. task is what it was asked,
 * or NULL.
 */
bool part_begin(struct dialogue *dialogue, const char *contract, const char *opening,
                const char *task, struct error *error);

/* Why it gave no answer, in words to follow "since". */
const char *part_failure(const struct dialogue *dialogue);

/*
 * Files what it found as the role's own report. findings has a conclusion, and perhaps the other
 * members of a report; with no answer it is not looked at.
 */
void part_file(const struct dialogue *dialogue, const json_t *findings);

/* The same, and takes what it wants remembered. */
bool part_end(struct dialogue *dialogue, const json_t *findings, struct error *error);
