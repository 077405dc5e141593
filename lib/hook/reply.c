/* Replies are strict: one key that a provider does not know voids the reply, and the call runs. */
#include "hook/reply.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void hook_reply_release(struct hook_reply *reply) {
    buffer_release(&reply->reason);
    buffer_release(&reply->context);
    json_decref(reply->input);
    json_decref(reply->replacement);
    free(reply->rule);
    *reply = (struct hook_reply){0};
}

void hook_reply_deny(struct hook_reply *reply, const char *rule, const char *format, ...) {
    if (reply->denied)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *reason = xvformat(format, arguments);
    va_end(arguments);
    reply->denied = true;
    text_add_visible(&reply->reason, reason);
    free(reply->rule);
    reply->rule = rule != NULL ? xstrdup(rule) : NULL;
}

void hook_reply_add_context(struct hook_reply *reply, const char *text) {
    if (*text != '\0')
        buffer_printf(&reply->context, "%s%s", reply->context.length > 0 ? "\n\n" : "", text);
}

void hook_reply_rewrite(struct hook_reply *reply, const struct hook_event *event, const char *key,
                        const char *text) {
    if (reply->input == NULL)
        reply->input = json_deep_copy(event->input);
    field_set_text(reply->input, key, text);
}

/* The command has run, so to "block" or "deny" it only puts the reason in place of its output. */
void hook_reply_replace_output(struct hook_reply *reply, const struct hook_event *event,
                               const char *text) {
    const json_t *response = json_object_get(event->payload, "tool_response");
    if (event->provider == PROVIDER_CODEX || event->provider == PROVIDER_GEMINI) {
        reply->replacement = json_pack("{s:s, s:o}", "decision",
                                       event->provider == PROVIDER_CODEX ? "block" : "deny",
                                       "reason", tree_string(text));
    } else if (json_is_string(json_object_get(response, "stdout"))) {
        json_t *shorter = json_deep_copy(response);
        field_set_text(shorter, "stdout", text);
        field_set_text(shorter, "stderr", "");
        reply->replacement = json_pack("{s:{s:s, s:o}}", "hookSpecificOutput", "hookEventName",
                                       "PostToolUse", "updatedToolOutput", shorter);
    } else {
        hook_reply_add_context(reply, text);
    }
}

/* Whether the provider would show context to its model on this event. */
static bool takes_context(const struct hook_event *event) {
    if (event->kind == ON_BEFORE_TOOL || event->kind == ON_SUBAGENT_START)
        return event->provider != PROVIDER_GEMINI;
    return event->kind == ON_SESSION_START || event->kind == ON_PROMPT ||
           event->kind == ON_AFTER_TOOL;
}

const char *hook_reply_decision(const struct hook_reply *reply) {
    if (reply->denied)
        return "deny";
    if (reply->input != NULL)
        return "rewrite";
    return reply->context.length > 0 ? "advise" : "pass";
}

/* A neutral payload may spell the event in any way, but the reply goes to the provider. */
static const char *native_name(const struct hook_event *event) {
    static const char *const names[ON_STOP + 1][2] = {
        [ON_SESSION_START] = {"SessionStart", "SessionStart"},
        [ON_PROMPT] = {"UserPromptSubmit", "BeforeAgent"},
        [ON_BEFORE_TOOL] = {"PreToolUse", "BeforeTool"},
        [ON_PERMISSION] = {"PermissionRequest", "BeforeTool"},
        [ON_AFTER_TOOL] = {"PostToolUse", "AfterTool"},
        [ON_SUBAGENT_START] = {"SubagentStart", "SubagentStart"},
    };
    const char *name = names[event->kind][event->provider == PROVIDER_GEMINI];
    return name == NULL || text_is(event->name, "PostToolUseFailure") ? event->name : name;
}

static json_t *denial(const struct hook_event *event, const char *reason) {
    if (event->provider == PROVIDER_GEMINI)
        return json_pack("{s:s, s:o}", "decision", "deny", "reason", tree_string(reason));
    if (event->kind == ON_PERMISSION)
        return json_pack("{s:{s:s, s:{s:s, s:o}}}", "hookSpecificOutput", "hookEventName",
                         native_name(event), "decision", "behavior", "deny", "message",
                         tree_string(reason));
    return json_pack("{s:{s:s, s:s, s:o}}", "hookSpecificOutput", "hookEventName",
                     native_name(event), "permissionDecision", "deny", "permissionDecisionReason",
                     tree_string(reason));
}

static json_t *amendment(const struct hook_reply *reply, const struct hook_event *event) {
    if (reply->replacement != NULL)
        return json_incref(reply->replacement);
    json_auto_t *specific = json_object();
    field_set_text(specific, "hookEventName", native_name(event));
    if (reply->input != NULL && event->kind == ON_BEFORE_TOOL) {
        /* Codex takes no rewrite without it, and there alone it does not skip the user's prompt. */
        if (event->provider == PROVIDER_CODEX)
            field_set_text(specific, "permissionDecision", "allow");
        json_object_set(specific,
                        event->provider == PROVIDER_GEMINI ? "tool_input" : "updatedInput",
                        reply->input);
    }
    if (reply->context.length > 0 && takes_context(event))
        field_set_text(specific, "additionalContext", reply->context.data);
    return json_object_size(specific) > 1 ? json_pack("{s:O}", "hookSpecificOutput", specific)
                                          : NULL;
}

int hook_reply_render(const struct hook_reply *reply, const struct hook_event *event,
                      struct buffer *out, struct buffer *err) {
    AUTO_FREE char *reason = xformat("hook-guard: %s", buffer_text(&reply->reason));
    /* Of a permission request, Claude Code ignores the exit status. */
    if (reply->denied && event->kind != ON_PERMISSION &&
        (reply->is_fault || event->provider == PROVIDER_UNKNOWN)) {
        buffer_printf(err, "%s\n", reason);
        return HOOK_BLOCKS;
    }
    json_auto_t *answer = reply->denied ? denial(event, reason) : amendment(reply, event);
    if (answer != NULL) {
        tree_write(out, answer);
        buffer_add_byte(out, '\n');
    }
    return EX_OK;
}
