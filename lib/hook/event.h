/* What a coding agent tells its hooks, in one form whichever agent it is. See hook-guard(1). */
#pragma once

#include "json/field.h"

enum { HOOK_PAYLOAD_LIMIT = 16 * 1024 * 1024 };

enum hook_provider { PROVIDER_UNKNOWN, PROVIDER_CLAUDE, PROVIDER_CODEX, PROVIDER_GEMINI };

enum hook_kind {
    ON_OTHER,
    ON_SESSION_START,
    ON_SESSION_END,
    ON_PROMPT,
    ON_BEFORE_TOOL,
    ON_PERMISSION, /* The agent is about to ask its user about a tool call. */
    ON_AFTER_TOOL, /* Whether it worked or failed; see outcome. */
    ON_SUBAGENT_START,
    ON_SUBAGENT_STOP,
    ON_NOTIFICATION,
    ON_STOP,
};

enum hook_tool {
    TOOL_NONE, /* The event is not about a tool. */
    TOOL_SHELL,
    TOOL_READ,
    TOOL_SEARCH,
    TOOL_WRITE,
    TOOL_EDIT,
    TOOL_PATCH,
    TOOL_WEB,
    TOOL_SPAWN, /* Starts a sub-agent. */
    TOOL_PLAN,  /* Lists of things to do, questions to the user: nothing outside the agent. */
    TOOL_MCP,
    TOOL_OTHER,
};

enum hook_outcome { OUTCOME_UNKNOWN, OUTCOME_WORKED, OUTCOME_FAILED };

/* Strings are never NULL, but "" where the payload does not say, and live as long as the event. */
struct hook_event {
    enum hook_provider provider;
    enum hook_kind kind;
    const char *name; /* Of the event, as the provider spells it. */
    const char *session;
    const char *cwd;        /* Absolute: the payload's, or else this process's. */
    const char *agent_type; /* Of the sub-agent that acts, starts, stops or is being spawned. */
    const char *task;       /* The user's prompt, or what a TOOL_SPAWN asks for. */

    enum hook_tool tool;
    const char *tool_name; /* As it was sent. */
    const char *call_id;
    const json_t *input; /* An object, perhaps empty. */
    const char *command; /* Of TOOL_SHELL alone. */
    const char *folder;  /* Where the command runs: cwd, unless the input names another. */
    struct list paths;   /* That a file tool or a patch names, as written. */

    enum hook_outcome outcome;
    int exit_status;    /* -1 if it is not known. */
    const char *output; /* Of a tool, or a sub-agent's last message. Not redacted. */

    json_t *payload;
    json_t *kept; /* Owns what was worked out rather than found in the payload. */
};

#define AUTO_HOOK_EVENT AUTO(hook_event_release) struct hook_event

/*
 * Fills a zeroed event from one payload, native or neutral. provider is what the command line said,
 * or PROVIDER_UNKNOWN to go by the payload. After a failure (EX_DATAERR), kind is still set if the
 * payload told that much, and the strings are still safe to read.
 */
bool hook_event_parse(struct hook_event *event, const char *text, size_t length,
                      enum hook_provider provider, struct error *error);
void hook_event_release(struct hook_event *event);

/* Whether a tool call waits on the answer, so that a failure must refuse it. */
static inline bool hook_event_is_gate(const struct hook_event *event) {
    return event->kind == ON_BEFORE_TOOL || event->kind == ON_PERMISSION;
}

static inline bool hook_event_changes_files(const struct hook_event *event) {
    return event->tool == TOOL_WRITE || event->tool == TOOL_EDIT || event->tool == TOOL_PATCH;
}

/* PROVIDER_UNKNOWN for a name that is none of claude, codex and gemini, or their longer forms. */
enum hook_provider hook_provider_find(const char *name);

/* The words that records and rules use: "claude", "before-tool", "shell". */
const char *hook_provider_name(enum hook_provider provider);
const char *hook_kind_name(enum hook_kind kind);
const char *hook_tool_name(enum hook_tool tool);
