/* What a callback takes from a hook's payload. */
#pragma once

#include "base/buffer.h"
#include "json/field.h"

/* The members that say who is doing what, and never what is said. */
#define CAPTURE_NAMES                                                                              \
    "session_id agent_id agent_type tool_name tool_use_id notification_type source"

/* Reads stdin to its end, or for as long as an agent can be kept waiting. A terminal is not read.
 */
void capture_read(struct buffer *payload);

/* Each returns a new reference. The body has no secrets, and is text if the payload is not JSON. */
json_t *capture_names(const struct buffer *payload);
json_t *capture_body(const struct buffer *payload, const char *token);
