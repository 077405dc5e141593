/* Proposals and executions for a person to read. What is shown is exactly what runs. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

#include <jansson.h>

/* A new reference: the proposal, with its standing and the rule (or null) that allows each step. */
json_t *display_annotate(const struct config *config, const json_t *proposal, const char *standing);

/* These two take an annotated proposal. */
void display_row(struct buffer *out, const json_t *proposal);
void display_proposal(struct buffer *out, const json_t *proposal);

void display_endorsement(struct buffer *out, const json_t *approval);
void display_execution(struct buffer *out, const json_t *execution);
