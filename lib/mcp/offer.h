/* A server's tool as a model is told of it: in a form that every model API accepts. */
#pragma once

#include "mcp/entry.h"

/* A new object with a name, a description and a schema. */
json_t *mcp_offer_make(const struct mcp_entry *server, const json_t *tool);

/* A model's input, under the names that the server knows. A new reference. */
json_t *mcp_offer_arguments(const json_t *tool, const json_t *input);

/* Outside text as one redacted line, with nothing hidden in it. The caller frees it. */
char *mcp_offer_clean(struct redactor *redactor, const char *text, size_t limit);
