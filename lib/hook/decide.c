/* Every source of rules can only object, so the order matters only to which reason is given. */
#include "hook/decide.h"

#include "base/text.h"
#include "danger/danger.h"
#include "danger/phrase.h"
#include "danger/survey.h"
#include "guard/guard.h"
#include "hook/linting.h"
#include "hook/runline.h"
#include "hook/standin.h"
#include "hook/tool.h"

#include <stdlib.h>

#define CHANGING_NAMES                                                                             \
    "*[wW]rite*|*[eE]dit*|*[mM]ove*|*[dD]elete*|*[cC]reate*|*[uU]pdate*|*[rR]eplace*|*[pP]atch*|*" \
    "[aA]ppend*|*[rR]ename*"

struct trial {
    const struct hook_options *options;
    const struct config *config;
    const struct hook_event *event;
    struct hook_reply *reply;
    const struct rulebook *book;
    bool is_read_only;
    bool is_run; /* We will run the command ourselves, so it can always be rewritten. */
};

static bool is_listed_reader(const struct trial *trial) {
    AUTO_LIST readers = {0};
    config_list(config_find(trial->config, "guard", ""), "read-tools", &readers);
    list_add(&readers, "mcp__hookline__*|mcp_hookline_*");
    for (size_t i = 0; i < readers.count; i++) {
        if (choices_fit(readers.items[i], trial->event->tool_name))
            return true;
    }
    return false;
}

static void judge_other_tool(const struct trial *trial) {
    const struct hook_event *event = trial->event;
    const bool changes = hook_event_changes_files(event);
    const bool is_unknown = event->tool == TOOL_MCP || event->tool == TOOL_OTHER;
    if (trial->is_read_only && (changes || (is_unknown && !is_listed_reader(trial))))
        hook_reply_deny(trial->reply, "read-only",
                        "the posture is read-only, and %s %s; say what you would change",
                        event->tool_name,
                        changes ? "changes files" : "is not among the read-tools");
    if (!changes && !(is_unknown && choices_fit(CHANGING_NAMES, event->tool_name)))
        return;
    struct danger danger = {.config = trial->config, .root = trial->book->root};
    struct error refusal;
    for (size_t i = 0; i < event->paths.count && !trial->reply->denied; i++) {
        if (!danger_passes_edit(&danger, event->paths.items[i], event->cwd, &refusal))
            hook_reply_deny(trial->reply, danger.class, "%s", refusal.message);
    }
}

/* read-only is danger-only and more: a user's rule for reading must not let a danger through. */
static bool judge_posture(const struct trial *trial, const char *command, struct error *error) {
    struct danger danger = {.config = trial->config, .root = trial->book->root};
    struct error refusal;
    if (!danger_passes_command(&danger, command, trial->event->folder, &refusal))
        hook_reply_deny(trial->reply, danger.class, "%s", refusal.message);
    if (!trial->is_read_only || trial->reply->denied)
        return true;
    AUTO_POLICY *policy = NULL;
    AUTO_BUFFER reason = {0};
    if (!policy_load_as(&policy, trial->config, false, error))
        return false;
    if (!guard_allows(policy, command, &reason))
        hook_reply_deny(trial->reply, "read-only", "the posture is read-only: %s",
                        buffer_text(&reason));
    return true;
}

static bool is_not_run(struct survey *survey, const struct step *step, struct error *error) {
    (void)survey;
    return !phrase_fits("hook-guard run", step->program, step->words + 1) ||
           fail(error, EX_NOPERM, "hook-guard run may not be nested; give the inner command alone");
}

static void refuse_nesting(const struct trial *trial, const char *command) {
    const struct surveyor surveyor = {
        .run = is_not_run, .folder = trial->event->folder, .root = trial->book->root};
    struct error refusal;
    if (!survey_command(&surveyor, command, &refusal) && refusal.status == EX_NOPERM)
        hook_reply_deny(trial->reply, "nested-run", "%s", refusal.message);
}

static bool agent_takes_rewrite(const struct trial *trial) {
    const struct hook_event *event = trial->event;
    return hook_command_key(event) != NULL && event->provider != PROVIDER_UNKNOWN &&
           !rulebook_says(trial->book, "no-rewrite", hook_provider_name(event->provider));
}

static void deliver_rewrite(const struct trial *trial, const char *rewritten) {
    const struct hook_event *event = trial->event;
    if (trial->is_run || agent_takes_rewrite(trial)) {
        hook_reply_rewrite(trial->reply, event, hook_command_key(event), rewritten);
        return;
    }
    AUTO_FREE char *line = runline_make(event->command, trial->options->config_path);
    AUTO_FREE char *rule = xstrdup(trial->reply->rule);
    hook_reply_deny(trial->reply, rule,
                    "the rule \"%s\" rewrites this command, which cannot be done here; run: %s",
                    rule, line);
}

/* For a command that has passed. If the new one would not pass too, the old one stands. */
static bool route_linters(const struct trial *trial, const char *command, struct error *error) {
    const struct hook_event *event = trial->event;
    if (trial->reply->denied || event->kind != ON_BEFORE_TOOL || !agent_takes_rewrite(trial))
        return true;
    AUTO_FREE char *routed =
        linting_rewrite(trial->config, trial->options->config_path, event, command);
    if (routed == NULL)
        return true;
    AUTO_HOOK_REPLY verdict = {0};
    struct trial again = *trial;
    again.reply = &verdict;
    if (!judge_posture(&again, routed, error))
        return false;
    rules_judge_command(trial->book, routed, event->folder, NULL, &verdict);
    if (verdict.denied)
        return true;
    hook_reply_rewrite(trial->reply, event, hook_command_key(event), routed);
    if (trial->reply->rule == NULL)
        trial->reply->rule = xstrdup("linters");
    return true;
}

static bool judge_shell(const struct trial *trial, struct error *error) {
    const struct hook_event *event = trial->event;
    AUTO_FREE char *inner =
        trial->is_run ? NULL : runline_unwrap(event->command, trial->options->config_path);
    const char *command = inner != NULL ? inner : event->command;
    if (inner != NULL || trial->is_run)
        refuse_nesting(trial, command);
    if (!judge_posture(trial, command, error))
        return false;
    standin_judge(trial->book, event, command, trial->reply);
    AUTO_BUFFER rewritten = {0};
    /* By the time that permission is asked, the command has been rewritten. */
    rules_judge_command(trial->book, command, event->folder,
                        event->kind == ON_PERMISSION ? NULL : &rewritten, trial->reply);
    if (rewritten.length == 0 || trial->reply->denied)
        return inner != NULL || route_linters(trial, command, error);
    if (!judge_posture(trial, rewritten.data, error))
        return false;
    rules_judge_command(trial->book, rewritten.data, event->folder, NULL, trial->reply);
    if (inner == NULL && !trial->reply->denied)
        deliver_rewrite(trial, rewritten.data);
    return inner != NULL || route_linters(trial, rewritten.data, error);
}

static bool decide(struct trial trial, struct error *error) {
    static const struct hook_options none = {0};
    AUTO_RULEBOOK book = {0};
    if (!rulebook_load(&book, trial.config, trial.event, error))
        return false;
    trial.book = &book;
    trial.options = trial.options != NULL ? trial.options : &none;
    trial.is_read_only = text_is(trial.options->posture, "read-only") ||
                         rulebook_says(&book, "posture", "read-only");
    if (trial.event->tool != TOOL_SHELL)
        judge_other_tool(&trial);
    rules_judge_tool(&book, trial.event, trial.reply);
    return trial.event->tool != TOOL_SHELL || judge_shell(&trial, error);
}

bool hook_event_of_command(struct hook_event *event, const char *command, const char *folder,
                           struct error *error) {
    json_auto_t *payload = json_pack("{s:s, s:o, s:{s:o}}", "tool", "shell", "cwd",
                                     tree_string(folder), "input", "command", tree_string(command));
    AUTO_FREE char *text = tree_text(payload);
    return hook_event_parse(event, text, strlen(text), PROVIDER_UNKNOWN, error);
}

bool hook_decide_command(const struct config *config, const char *command, const char *folder,
                         struct hook_reply *reply, struct error *error) {
    AUTO_HOOK_EVENT event = {0};
    return hook_event_of_command(&event, command, folder, error) &&
           decide((struct trial){.config = config, .event = &event, .reply = reply, .is_run = true},
                  error);
}

bool hook_guard_tool(struct hook_call *call, struct error *error) {
    return decide((struct trial){.options = call->options,
                                 .config = call->config,
                                 .event = call->event,
                                 .reply = &call->reply},
                  error);
}

bool hook_advise_late(struct hook_call *call, struct error *error) {
    if (call->event->provider != PROVIDER_GEMINI)
        return true;
    AUTO_RULEBOOK book = {0};
    AUTO_HOOK_REPLY earlier = {0};
    if (!rulebook_load(&book, call->config, call->event, error))
        return false;
    rules_judge_tool(&book, call->event, &earlier);
    rules_judge_command(&book, call->event->command, call->event->folder, NULL, &earlier);
    hook_reply_add_context(&call->reply, buffer_text(&earlier.context));
    return true;
}
