/* A model's report, taken on no trust: what it says it saw is checked against what was recorded. */
#pragma once

#include "probe/inquiry.h"

/*
 * A new object: the report's conclusion, observed, inferred and unknown, redacted and bounded. An
 * observation that cites no call, or quotes what that call did not print, is moved to inferred,
 * flagged, and counted in "unverified".
 */
json_t *findings_check(struct inquiry *inquiry, const json_t *report);

/* Puts those in place of the runbook's findings, and of its fix. */
void findings_adopt(struct inquiry *inquiry, const json_t *findings);

/* Makes an answer's "steps" the inquiry's: all of them, or none. */
void findings_take_steps(struct inquiry *inquiry, const json_t *answer);

/* All three, for the report in text. Returns false, and changes nothing, if it holds none. */
bool findings_take(struct inquiry *inquiry, const char *text);

/* For a model that would only write prose: all of it is inference, and is labelled so. */
void findings_take_prose(struct inquiry *inquiry, const char *text);

/* The call that a citation names, or NULL. */
const json_t *findings_cited(const struct inquiry *inquiry, const json_t *citation);

/* Members of a model's answer, as new references: a bounded array, even if it gave one bare item;
 */
json_t *findings_items(const json_t *answer, const char *key);

/* a redacted, bounded string, perhaps empty; and an array of those. */
json_t *findings_sentence(struct inquiry *inquiry, const json_t *answer, const char *key);
json_t *findings_sentences(struct inquiry *inquiry, const json_t *answer, const char *key);
