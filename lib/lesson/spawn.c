/*
 * A sub-agent's identity and lessons. The task is only in the call that spawns it, and context is
 * only taken as it starts, so each provider needs a way of its own:
 *   Claude Code  lessons are added to the prompt, and the identity at the start
 *   Gemini CLI   has no event for the start: both are added to the prompt
 *   Codex        may encrypt the message: lessons wait in a file, and both are given at the start
 */
#include "lesson/handlers.h"

#include "base/file.h"
#include "base/text.h"
#include "lesson/recall.h"
#include "lesson/waiting.h"

#include <errno.h>
#include <unistd.h>

/* A busy ledger costs a sub-agent its lessons, not its time. */
#define PATIENCE (SECOND / 2)

#define CIPHERTEXT_START "gAAAAA"

enum { IDENTITY_LIMIT = 1200, IDENTITY_FILE_LIMIT = 1024 * 1024, TYPE_LIMIT = 64 };

/* What could be had is still given, so a failure here is only worth a line on stderr. */
static void add_identity(struct buffer *out, const struct hook_call *call,
                         struct redactor *redactor) {
    const struct hook_event *event = call->event;
    AUTO_FREE char *line = xformat(
        "You are a sub-agent%s%.*s%s, working in %s. hook-guard checks and records each "
        "tool call; a refusal gives its reason, and is the user's policy rather than a fault.",
        *event->agent_type != '\0' ? " (" : "", TYPE_LIMIT, event->agent_type,
        *event->agent_type != '\0' ? ")" : "", event->cwd);
    text_add_visible(out, line);
    buffer_add_byte(out, '\n');
    AUTO_FREE char *path = path_from(call->config->folder, "identity.md");
    AUTO_BUFFER text = {0};
    struct error error;
    if (access(path, F_OK) != 0 && errno != EACCES)
        return;
    if (!file_read_text(path, IDENTITY_FILE_LIMIT, &text, &error)) {
        complain("%s", error.message);
        return;
    }
    AUTO_FREE char *clean = redact(redactor, text_trim(text.data), IDENTITY_LIMIT);
    text_add_indented(out, "", clean);
}

static void add_lessons(struct buffer *out, struct hook_call *call, struct redactor *redactor,
                        const char *task) {
    AUTO_LEDGER *ledger = NULL;
    json_auto_t *given = json_array();
    struct error error;
    if (!ledger_open(&ledger, call->config->state, LEDGER_EXISTING, PATIENCE, &error) ||
        !recall_lessons(&(struct recall){.ledger = ledger,
                                         .config = call->config,
                                         .redactor = redactor,
                                         .role = call->event->agent_type,
                                         .given = given},
                        task, out, &error)) {
        if (error.status != EX_NOINPUT)
            complain("no lessons: %s", error.message);
    }
    if (json_array_size(given) > 0)
        json_object_set(call->record, "lessons", given);
}

static char *task_of(const struct hook_event *event) {
    return xformat("%s\n%s\n%s", field_text(event->input, "description"),
                   field_text(event->input, "task_name"),
                   text_starts(event->task, CIPHERTEXT_START) ? "" : event->task);
}

bool lesson_on_spawn(struct hook_call *call, struct error *error) {
    const struct hook_event *event = call->event;
    if (event->tool != TOOL_SPAWN)
        return true;
    AUTO(redactor_release) struct redactor redactor = {0};
    AUTO_FREE char *task = task_of(event);
    AUTO_BUFFER told = {0};
    redactor_learn(&redactor, call->config, NULL);
    if (event->provider == PROVIDER_GEMINI)
        add_identity(&told, call, &redactor);
    add_lessons(&told, call, &redactor, task);
    const char *prompt = field_text(event->input, "prompt");
    if (event->provider == PROVIDER_CODEX || *prompt == '\0')
        return waiting_put(call->config->state, event, buffer_text(&told), error);
    if (told.length == 0 || strstr(prompt, text_trim(told.data)) != NULL)
        return true;
    AUTO_FREE char *longer = xformat("%s\n\n%s", prompt, told.data);
    hook_reply_rewrite(&call->reply, event, "prompt", longer);
    return true;
}

bool lesson_on_subagent_start(struct hook_call *call, struct error *error) {
    (void)error;
    const struct hook_event *event = call->event;
    AUTO(redactor_release) struct redactor redactor = {0};
    AUTO_BUFFER told = {0};
    redactor_learn(&redactor, call->config, NULL);
    add_identity(&told, call, &redactor);
    if (*event->task != '\0')
        add_lessons(&told, call, &redactor, event->task);
    else
        waiting_take(call->config->state, event, &told);
    hook_reply_add_context(&call->reply, text_trim(told.data));
    call->is_recorded = true;
    return true;
}
