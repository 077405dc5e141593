/* The answer to an event, and how each provider wants it said. {0} is no objection: silence. */
#pragma once

#include "hook/event.h"

/* The one status that makes every coding agent hold back the call that a hook was asked about. */
enum { HOOK_BLOCKS = 2 };

struct hook_reply {
    bool denied;
    bool is_fault;         /* Denied because no decision could be made. */
    struct buffer reason;  /* Of a denial. */
    struct buffer context; /* Advice or lessons, for the model to read. */
    json_t *input;         /* The whole of the tool's new input, or NULL. */
    json_t *replacement;   /* The whole answer, where it replaces a tool's output; or NULL. */
    char *rule;            /* The name of what decided, for the record; or NULL. */
};

#define AUTO_HOOK_REPLY AUTO(hook_reply_release) struct hook_reply

void hook_reply_release(struct hook_reply *reply);

/* The first denial stands, and outweighs context and rewrites. Only a gate event can be denied. */
void hook_reply_deny(struct hook_reply *reply, const char *rule, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a paragraph. It is dropped where the provider would not show it to its model. */
void hook_reply_add_context(struct hook_reply *reply, const char *text);

/* Changes one string of the tool's input and keeps the rest. Only before a tool. */
void hook_reply_rewrite(struct hook_reply *reply, const struct hook_event *event, const char *key,
                        const char *text);

/* After a shell command: has the model read text in place of the output, or failing that beside it.
 */
void hook_reply_replace_output(struct hook_reply *reply, const struct hook_event *event,
                               const char *text);

/* "deny", "rewrite", "advise" or "pass". */
const char *hook_reply_decision(const struct hook_reply *reply);

/* Adds what goes to stdout and to stderr, and returns the exit status. */
int hook_reply_render(const struct hook_reply *reply, const struct hook_event *event,
                      struct buffer *out, struct buffer *err);
