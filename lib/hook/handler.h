/* One call of the hook command: read the event, run its handlers, record, reply. */
#pragma once

#include "config/config.h"
#include "hook/reply.h"

struct hook_options {
    const char *config_path; /* Each may be NULL. */
    const char *provider;
    const char *posture;
};

struct hook_call {
    const struct hook_options *options;
    const struct config *config;
    const struct hook_event *event;
    struct hook_reply reply;

    /*
     * The call record, begun from the event; handlers may add to it. It is redacted and spooled
     * after the last of them: always for a gate event, otherwise if one has set is_recorded.
     */
    json_t *record;
    bool is_recorded;
};

/*
 * The handlers of an event's kind run in the order of their table, until one denies. One that fails
 * denies a gate event, unless it is optional; any other failure is a line on stderr. So does the
 * deadline, whichever is running. A table ends in an empty row.
 */
struct hook_handler {
    enum hook_kind kind;
    bool (*handle)(struct hook_call *call, struct error *error);
    bool is_optional;
};

/* Answers the payload on stdin, and returns the exit status. */
int hook_serve(const struct hook_handler *handlers, const struct hook_options *options);

/* For a hook that fails before it serves: Codex lets a call run if its payload is left unread. */
void hook_discard_payload(void);
