/*
 * A rewrite runs a command that the agent did not write and its user may never see. So one by a
 * repository that the user has not trusted is only ever a refusal that names the replacement.
 */
#include "hook/rules.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "danger/path.h"
#include "danger/phrase.h"
#include "danger/survey.h"
#include "hook/tool.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

struct edit {
    size_t start, end;
    char *text;
};

struct hearing {
    const struct rulebook *book;
    const char *command;
    struct hook_reply *reply;
    bool may_rewrite;
    struct edit *edits; /* In order, and not overlapping. */
    size_t count;
};

static bool is_users(const struct rulebook *book, const struct config_section *rule) {
    return rule->config == book->files[0];
}

/* The caller frees it. */
static char *root_of(const struct rulebook *book, const struct config_section *rule) {
    return is_users(book, rule) ? xstrdup(book->root) : path_folder(rule->config->folder);
}

static bool is_in_force(const struct rulebook *book, const struct config_section *rule) {
    AUTO_FREE char *root = root_of(book, rule);
    AUTO_FREE char *path = path_from(root, config_text(rule, "if-exists", "/"));
    return access(path, F_OK) == 0;
}

static bool is_trusted(const struct rulebook *book, const struct config_section *rule) {
    AUTO_FREE char *root = root_of(book, rule);
    AUTO_LIST trusted = {0};
    config_list(config_find(book->files[0], "guard", ""), "trust", &trusted);
    for (size_t i = 0; i < trusted.count; i++) {
        AUTO_FREE char *real = path_real("/", trusted.items[i]);
        if (text_is(real, root))
            return true;
    }
    return is_users(book, rule);
}

static const char *origin(const struct rulebook *book, const struct config_section *rule) {
    return is_users(book, rule) ? "the user's" : "the repository's";
}

static void deny_or_advise(const struct rulebook *book, const struct config_section *rule,
                           struct hook_reply *reply) {
    if (*config_text(rule, "deny", "") != '\0') {
        hook_reply_deny(reply, rule->name, "%s rule \"%s\": %s", origin(book, rule), rule->name,
                        config_text(rule, "deny", ""));
        return;
    }
    AUTO_FREE char *advice = xformat("hook-guard: %s rule \"%s\" advises: %s", origin(book, rule),
                                     rule->name, config_text(rule, "advise", ""));
    if (strstr(buffer_text(&reply->context), advice) == NULL)
        hook_reply_add_context(reply, advice);
    if (reply->rule == NULL)
        reply->rule = xstrdup(rule->name);
}

static bool names_tool(const struct config_section *rule, const struct hook_event *event) {
    AUTO_LIST tools = {0};
    config_list(rule, "tool", &tools);
    const bool changes = hook_event_changes_files(event);
    for (size_t i = 0; i < tools.count; i++) {
        if (choices_fit(tools.items[i], event->tool_name) ||
            choices_fit(tools.items[i], hook_tool_name(event->tool)) ||
            (changes && text_is(tools.items[i], "change")))
            return true;
    }
    return tools.count == 0;
}

/* As in .gitignore: with no slash it is a name, and otherwise it starts at the root. */
static bool path_fits(const char *pattern, const char *root, const char *path) {
    if (strchr(pattern, '/') == NULL)
        return fnmatch(pattern, strrchr(path, '/') + 1, 0) == 0;
    AUTO_FREE char *whole = text_starts(pattern, "~/") ? path_tidy(environment_home(), pattern + 2)
                                                       : path_tidy(root, pattern);
    return fnmatch(whole, path, FNM_LEADING_DIR) == 0;
}

static bool names_path(const struct rulebook *book, const struct config_section *rule,
                       const struct hook_event *event) {
    AUTO_LIST patterns = {0};
    config_list(rule, "path", &patterns);
    AUTO_FREE char *root = root_of(book, rule);
    for (size_t i = 0; i < event->paths.count && patterns.count > 0; i++) {
        AUTO_FREE char *given = path_from(event->cwd, event->paths.items[i]);
        AUTO_FREE char *written = path_tidy("/", given);
        AUTO_FREE char *real = path_real("/", given);
        for (size_t j = 0; j < patterns.count; j++) {
            if (path_fits(patterns.items[j], root, written) ||
                path_fits(patterns.items[j], root, real))
                return true;
        }
    }
    return patterns.count == 0;
}

void rules_judge_tool(const struct rulebook *book, const struct hook_event *event,
                      struct hook_reply *reply) {
    for (size_t i = 0; i < book->count; i++) {
        config_foreach (rule, book->files[i], "rule") {
            if (*config_text(rule, "command", "") == '\0' && names_tool(rule, event) &&
                names_path(book, rule, event) && is_in_force(book, rule))
                deny_or_advise(book, rule, reply);
        }
    }
}

/* The caller frees it. */
static char *replacement_of(const struct rulebook *book, const struct config_section *rule) {
    AUTO_FREE char *root = root_of(book, rule);
    AUTO_FREE char *quoted = words_for_shell((char *const[]){root, NULL});
    return text_replace(config_text(rule, "rewrite", ""), "{root}", quoted);
}

/* How many of the step's first words the phrase stands for, or 0. A path is never rewritten. */
static size_t leading_words(const char *phrase, const struct step *step) {
    AUTO_LIST words = {0};
    list_split(&words, phrase, " \t");
    for (size_t i = 0; i < words.count; i++) {
        if (i == step->count || !choices_fit(words.items[i], step->words[i]))
            return 0;
    }
    return words.count;
}

/* "pytest" to "uv run pytest" must not apply to its own result. */
static bool is_already_so(const char *command, size_t start, const char *replacement) {
    const size_t length = strlen(replacement);
    for (const char *at = command; (at = strstr(at, replacement)) != NULL; at++) {
        if ((size_t)(at - command) <= start && start < (size_t)(at - command) + length &&
            strchr(" \t\n;&|)", at[length]) != NULL)
            return true;
    }
    return false;
}

static void add_edit(struct hearing *hearing, size_t start, size_t end, const char *text) {
    size_t at = 0;
    while (at < hearing->count && hearing->edits[at].end <= start)
        at++;
    if (at < hearing->count && hearing->edits[at].start < end)
        return; /* An earlier rule, or an earlier turn of a loop, has these words. */
    hearing->edits = xresize(hearing->edits, hearing->count + 1, sizeof *hearing->edits);
    memmove(hearing->edits + at + 1, hearing->edits + at,
            (hearing->count++ - at) * sizeof *hearing->edits);
    hearing->edits[at] = (struct edit){start, end, xstrdup(text)};
}

/* Whether the words stand side by side in the command itself, where they can be replaced. */
static bool is_in_place(const struct survey *survey, const struct step *step, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct span word = step->sources[i];
        if (survey_offset(survey, word) < 0 || memchr(word.text, '{', word.length) != NULL ||
            (i + 1 < count && word.text + word.length + strspn(word.text + word.length, " \t") !=
                                  step->sources[i + 1].text))
            return false;
    }
    return true;
}

static void rewrite(struct survey *survey, const struct step *step,
                    const struct config_section *rule, const char *phrase) {
    struct hearing *hearing = survey_context(survey);
    const size_t count = leading_words(phrase, step);
    if (count == 0 || !hearing->may_rewrite || !is_in_force(hearing->book, rule))
        return;
    AUTO_FREE char *replacement = replacement_of(hearing->book, rule);
    const bool in_place = is_in_place(survey, step, count);
    const size_t start = (size_t)survey_offset(survey, step->sources[0]);
    if (in_place ? is_already_so(hearing->command, start, replacement)
                 : strstr(hearing->command, replacement) != NULL)
        return;
    if (!in_place || !is_trusted(hearing->book, rule)) {
        hook_reply_deny(hearing->reply, rule->name, "%s rule \"%s\": write %s in place of %s",
                        origin(hearing->book, rule), rule->name, replacement, phrase);
        return;
    }
    const struct span last = step->sources[count - 1];
    add_edit(hearing, start, (size_t)survey_offset(survey, last) + last.length, replacement);
    if (hearing->reply->rule == NULL)
        hearing->reply->rule = xstrdup(rule->name);
}

static bool hear_step(struct survey *survey, const struct step *step, struct error *error) {
    (void)error;
    const struct hearing *hearing = survey_context(survey);
    for (size_t i = 0; i < hearing->book->count; i++) {
        config_foreach (rule, hearing->book->files[i], "rule") {
            config_foreach_value (entry, rule, "command") {
                if (*config_text(rule, "rewrite", "") != '\0')
                    rewrite(survey, step, rule, entry->value);
                else if ((phrase_fits(entry->value, step->program, step->words + 1) ||
                          phrase_fits(entry->value, step->words[0], step->words + 1)) &&
                         is_in_force(hearing->book, rule))
                    deny_or_advise(hearing->book, rule, hearing->reply);
            }
        }
    }
    return true;
}

void rules_judge_command(const struct rulebook *book, const char *command, const char *folder,
                         struct buffer *rewritten, struct hook_reply *reply) {
    bool has_rules = false;
    for (size_t i = 0; i < book->count; i++)
        has_rules |= config_next(book->files[i], "rule", NULL) != NULL;
    struct hearing hearing = {
        .book = book, .command = command, .reply = reply, .may_rewrite = rewritten != NULL};
    const struct surveyor surveyor = {
        .run = hear_step, .context = &hearing, .folder = folder, .root = book->root};
    struct error error;
    if (has_rules && !survey_command(&surveyor, command, &error))
        hook_reply_deny(reply, "unreadable", "cannot tell what the command does: %s",
                        error.message);
    size_t done = 0;
    for (size_t i = 0; i < hearing.count; done = hearing.edits[i++].end) {
        buffer_printf(rewritten, "%.*s%s", (int)(hearing.edits[i].start - done), command + done,
                      hearing.edits[i].text);
        free(hearing.edits[i].text);
    }
    if (hearing.count > 0)
        buffer_printf(rewritten, "%s", command + done);
    free(hearing.edits);
}
