/* What the maker of a proposal and its approver must agree on. */
#pragma once

#include "base/digest.h"
#include "base/process.h"
#include "record/id.h"

#include <jansson.h>

/* Covers the episode and the whole of every step, as compact JSON with sorted keys. */
struct digest_text proposal_digest(const json_t *proposal);

/* The name by which a step means this host. */
struct id proposal_local_host(void);

/* Sets exit, duration_ms, output and errors, as calls and executed steps both give them. */
void record_set_result(json_t *record, const struct process_result *result);
