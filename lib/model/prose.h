/* Outside text on its way into a prompt, and the answer on its way out of a model's prose. */
#pragma once

#include "base/buffer.h"
#include "secret/redact.h"

/* What a model may be told of an event: redacted, and with its body cut to the limit. */
json_t *prose_alert(struct redactor *redactor, const json_t *event, size_t body_limit);

/* Each adds its contents between <tag> and </tag>, in such a way that they cannot close it. */
void prose_fence_tree(struct buffer *out, const char *tag, const json_t *tree);
void prose_fence_text(struct buffer *out, const char *tag, const char *text);

/*
 * The one JSON object in text that has the key, as a new reference. Prose, thinking and a code
 * fence may surround it. Two are none: one may have been planted in the input, and quoted.
 */
json_t *prose_find_object(const char *text, const char *key);

/* The text after any <think> block at its start. */
const char *prose_past_thinking(const char *text);
