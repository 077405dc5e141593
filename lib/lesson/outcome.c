/* How a tool call or a sub-agent ended: for the record, and in short for the agent. */
#include "lesson/handlers.h"

#include "base/digest.h"
#include "base/text.h"
#include "lesson/compress.h"
#include "lesson/ending.h"
#include "secret/redact.h"

#include <ctype.h>

enum {
    RECORDED_LIMIT = 1200,
    FAILURE_LIMIT = 240,
    SUBJECT_LIMIT = 80,
    SYMPTOM_LENGTH = 16,
};

static bool is_subcommand(const char *word) {
    return islower((unsigned char)*word) &&
           word[strspn(word, "abcdefghijklmnopqrstuvwxyz-_:")] == '\0';
}

/* A linter's failure is the linter's, though the guard has put hook-check before it. */
static char *const *past_hook_check(char *const *words) {
    for (char *const *word = words; text_is(basename(*words), "hook-check") && word[1] != NULL;
         word++) {
        if (text_is(*word, "tool"))
            return word + 1;
    }
    return words;
}

/* hook-check's TOON opens with a verdict that is the same for every failure; its rows are not. */
static char *failure_of(const char *output, const char *folder) {
    const char *table = strstr(output, "]{tool,file,line,column,code,level,message}:\n");
    table = table != NULL ? table : strstr(output, "]{name,output}:\n");
    if (table == NULL)
        return compress_failure(output, folder);
    const char *rows = strchr(table, '\n') + 1, *error = strstr(rows, ",error,");
    const char *row = error != NULL ? memrchr(table, '\n', (size_t)(error - table)) : rows;
    row += strspn(row, "\n ");
    return xstrndup(row, strcspn(row, "\n"));
}

/* "make test" of "cd app && CI=1 make test -j4". It only names a failure, and so may be rough. */
static char *subject_of(const struct hook_event *event) {
    AUTO_LIST commands = {0};
    list_split(&commands, event->command, ";&|\n()");
    for (size_t i = 0; i < commands.count; i++) {
        AUTO_LIST words = {0};
        list_split(&words, commands.items[i], " \t");
        char *const *word = words.items;
        while (*word != NULL && (strchr(*word, '=') != NULL || text_among(*word, "sudo env time")))
            word++;
        if (*word == NULL || **word == '#' || text_among(*word, "cd pushd set export source ."))
            continue;
        word = past_hook_check(word);
        const char *slash = strrchr(*word, '/');
        const bool has_verb = word[1] != NULL && is_subcommand(word[1]);
        return xformat("%s%s%s", slash != NULL ? slash + 1 : *word, has_verb ? " " : "",
                       has_verb ? word[1] : "");
    }
    return xstrdup(event->tool_name);
}

/* Times, counts, line numbers and made-up names differ from one failure to its next. */
static void add_without_numbers(struct buffer *out, const char *text) {
    while (*text != '\0') {
        size_t length = 0;
        bool has_digit = false;
        for (; isalnum((unsigned char)text[length]); length++)
            has_digit = has_digit || isdigit((unsigned char)text[length]);
        length += length == 0;
        buffer_add(out, has_digit ? "#" : text, has_digit ? 1 : length);
        text += length;
    }
}

static void record_failure(struct hook_call *call, const char *output, struct redactor *redactor) {
    const struct hook_event *event = call->event;
    AUTO_FREE char *line = failure_of(output, event->cwd);
    AUTO_FREE char *failure = redact(redactor, line, FAILURE_LIMIT);
    AUTO_FREE char *named = event->kind == ON_SUBAGENT_STOP
                                ? xformat("the sub-agent %s", event->agent_type)
                                : subject_of(event);
    AUTO_FREE char *subject = redact(redactor, named, SUBJECT_LIMIT);
    AUTO_BUFFER gist = {0};
    add_without_numbers(&gist, failure);
    struct digest_text symptom = digest_hex(digest_of_pair(subject, buffer_text(&gist)));
    symptom.text[SYMPTOM_LENGTH] = '\0';
    field_set_text(call->record, "subject", subject);
    field_set_text(call->record, "failure", failure);
    field_set_text(call->record, "symptom", symptom.text);
}

/* What a tool that worked has printed is the user's code and data, and stays out of the ledger. */
bool lesson_on_outcome(struct hook_call *call, struct error *error) {
    (void)error;
    static const char *const outcomes[] = {
        [OUTCOME_UNKNOWN] = "unknown", [OUTCOME_WORKED] = "done", [OUTCOME_FAILED] = "failed"};
    const struct hook_event *event = call->event;
    AUTO_ENDING ending = ending_of(event);
    const bool interrupted = json_is_true(json_object_get(event->payload, "is_interrupt"));
    const bool failed = ending.outcome == OUTCOME_FAILED && !interrupted;
    call->is_recorded = true;
    field_set_text(call->record, "outcome", interrupted ? "interrupted" : outcomes[ending.outcome]);
    if (ending.exit_status >= 0)
        field_set_integer(call->record, "exit", ending.exit_status);
    if (!failed && event->kind != ON_SUBAGENT_STOP)
        return true;
    AUTO(redactor_release) struct redactor redactor = {0};
    AUTO_BUFFER output = {0};
    redactor_learn(&redactor, call->config, NULL);
    redactor_learn_environment(
        &redactor); /* Now, since a secret that has been cut is not known again. */
    compress_output(&output, ending.output, event->cwd, RECORDED_LIMIT, &redactor);
    field_set_text(call->record, "output", buffer_text(&output));
    if (failed)
        record_failure(call, ending.output, &redactor);
    return true;
}

bool lesson_on_output(struct hook_call *call, struct error *error) {
    (void)error;
    const struct hook_event *event = call->event;
    const struct config_section *section = config_find(call->config, "lessons", "");
    const char *which = config_text(section, "compress", "failed");
    const size_t limit = compress_limit(call->config);
    if (event->tool != TOOL_SHELL || strlen(event->output) <= limit || text_is(which, "none"))
        return true;
    AUTO_ENDING ending = ending_of(event);
    if (text_is(which, "failed") && ending.outcome != OUTCOME_FAILED)
        return true;
    AUTO_BUFFER brief = {0};
    buffer_add_text(&brief, "The command ran");
    if (ending.exit_status >= 0)
        buffer_printf(&brief, " and exited %d", ending.exit_status);
    buffer_printf(&brief,
                  ". hook-guard cut its %zu bytes of output to their start, failures and end; "
                  "to see the rest, send them to a file.\n",
                  strlen(ending.output));
    /* After a failure Claude Code shows its own copy too, so ours had better be very short. */
    const bool is_beside = event->provider == PROVIDER_CLAUDE && ending.outcome == OUTCOME_FAILED;
    compress_output(&brief, ending.output, event->cwd, is_beside ? limit / 4 : limit, NULL);
    hook_reply_replace_output(&call->reply, event, brief.data);
    return true;
}
