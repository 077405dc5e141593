/* What the maker of a proposal and its approver must agree on. */
#pragma once

#include "base/digest.h"
#include "base/process.h"
#include "record/id.h"

#include <jansson.h>

/* The episode and the whole of every step, as compact JSON with sorted keys. The caller frees it.
 */
char *proposal_covered_text(const json_t *proposal);

/* The digest of that text. */
struct digest_text proposal_digest(const json_t *proposal);

/* Fails with EX_NOPERM unless it has steps, each a command and a host, and they match its digest.
 */
bool proposal_check(const json_t *proposal, struct error *error);

/* Borrows the step at a place, from 0; NULL past the last. */
static inline json_t *proposal_step(const json_t *proposal, size_t place) {
    return json_array_get(json_object_get(proposal, "steps"), place);
}

/* The name by which a step means this host. */
struct id proposal_local_host(void);

/* Sets exit, duration_ms, output and errors, as calls and executed steps both give them. */
void record_set_result(json_t *record, const struct process_result *result);
