/* Brings a Git command into one plain form, in which a message cannot be taken for an option. */
#include "danger/checks.h"

#include "base/file.h"
#include "base/text.h"
#include "danger/path.h"
#include "danger/phrase.h"

#include <strings.h>

#define RUNS_HOOKS "commit|push|merge|pull|rebase|am|cherry-pick|revert"
#define GLOBAL_VALUED "-C|-c|--git-dir|--work-tree|--namespace|--config-env|--exec-path"
#define VALUED "--message|--file|--author|--date|--trailer|--push-option|--exclude|--grep"

/* Git takes any start of a long option that is not ambiguous. */
static const char *const long_options[] = {"--force", "--force-with-lease", "--no-verify",
                                           "--hard",  "--delete",           "--mirror"};

static const struct {
    const char *subcommands;
    const char *letters; /* Of the options that take the rest of the word, or the next. */
} valued_letters[] = {
    {"commit", "mFCct"},
    {"merge|tag|stash|revert|cherry-pick", "mF"},
    {"push", "o"},
    {"clean", "e"},
    {"checkout|switch", "bBcC"},
    {"restore", "s"},
};

/* How the common managers of hooks are switched off. */
static const struct {
    const char *name;
    const char *values;
} switches[] = {
    {"HUSKY", "0"},
    {"HUSKY_SKIP_HOOKS", "?*"},
    {"SKIP", "?*"},
    {"LEFTHOOK", "0|false"},
    {"LEFTHOOK_EXCLUDE", "?*"},
    {"OVERCOMMIT_DISABLE", "?*"},
    {"SKIP_SIMPLE_GIT_HOOKS", "?*"},
    {"GIT_CONFIG_PARAMETERS", "*[hH]ooks[pP]ath*"},
    {"GIT_CONFIG_KEY_0", "*[hH]ooks[pP]ath*"},
    {"GIT_CONFIG_KEY_1", "*[hH]ooks[pP]ath*"},
};

static const char *spelt_out(const char *word) {
    for (size_t i = 0; strlen(word) > strlen("--f") && i < COUNT(long_options); i++) {
        if (text_starts(long_options[i], word))
            return long_options[i];
    }
    return word;
}

static void add_plain_words(struct list *plain, const char *const *words) {
    const char *letters = "";
    for (size_t i = 0; i < COUNT(valued_letters); i++) {
        if (choices_fit(valued_letters[i].subcommands, *words))
            letters = valued_letters[i].letters;
    }
    const bool is_commit = text_is(*words, "commit");
    for (; *words != NULL; words++) {
        const bool is_short = **words == '-' && (*words)[1] != '-';
        size_t kept = is_short ? strcspn(*words, letters) : strlen(*words);
        const bool takes_next = is_short ? kept + 1 == strlen(*words) : choices_fit(VALUED, *words);
        if (is_short && is_commit && strcspn(*words, "uS") < kept)
            kept = strcspn(*words, "uS"); /* As in -uno. */
        if (is_short)
            list_add_part(plain, *words, kept);
        else
            list_add(plain, spelt_out(*words));
        words += takes_next && words[1] != NULL;
    }
}

static bool check_alias(struct survey *survey, const char *text, const char *const *arguments) {
    AUTO_BUFFER script = {0};
    buffer_printf(&script, "%s%s", *text == '!' ? "" : "git ", text + (*text == '!'));
    for (; *arguments != NULL; arguments++) {
        if (!shape_has(*arguments, "'"))
            buffer_printf(&script, " '%s'", *arguments);
    }
    return survey_script(survey, script.data, "");
}

static bool check_config(struct survey *survey, const char *const *words, struct error *error) {
    const bool unsets = arguments_have(words, "--unset*|unset");
    if (arguments_have(words, "--get*|get"))
        return true;
    for (; *words != NULL; words++) {
        const bool changes = unsets || (words[1] != NULL && *words[1] != '-');
        if (changes && strcasecmp(*words, "core.hooksPath") == 0)
            return danger_refuse(survey_context(survey), "skip-hooks", "changing core.hooksPath",
                                 error);
        if (changes && strcasecmp(*words, "hookline.check") == 0)
            return danger_refuse(survey_context(survey), "skip-hooks", "changing hookline.check",
                                 error);
        if (text_starts(*words, "alias.") && words[1] != NULL)
            return check_alias(survey, words[1], (const char *const[]){NULL});
    }
    return true;
}

static bool check_setting(struct survey *survey, const char *setting, const char *const *command,
                          struct error *error) {
    if (text_starts(setting, "--config-env="))
        setting += strlen("--config-env=");
    if (strncasecmp(setting, "core.hooksPath=", strlen("core.hooksPath=")) == 0 &&
        choices_fit(RUNS_HOOKS, *command))
        return danger_refuse(survey_context(survey), "skip-hooks", "setting core.hooksPath", error);
    return !choices_fit("alias.*=*", setting) ||
           check_alias(survey, strchr(setting, '=') + 1, command + 1);
}

static bool check_switches(struct survey *survey, struct error *error) {
    for (size_t i = 0; i < COUNT(switches); i++) {
        AUTO_FREE char *what = xformat("setting %s", switches[i].name);
        if (choices_fit(switches[i].values, survey_variable(survey, switches[i].name)) &&
            !danger_refuse(survey_context(survey), "skip-hooks", what, error))
            return false;
    }
    return true;
}

static bool check_named_files(struct survey *survey, const char *folder, const char *const *words,
                              struct error *error) {
    struct danger *danger = survey_context(survey);
    if (!choices_fit("rm|mv|checkout|restore", *words) ||
        arguments_have(words, "--cached|--staged"))
        return true;
    for (words++; *words != NULL; words++) {
        AUTO_FREE char *path = path_tidy(folder, *words);
        if (!path_within(danger->root, path) && danger_is_own(danger, path, TOUCH_REPLACE))
            return danger_refuse(danger, "own-settings", path, error);
    }
    return true;
}

static bool check_commands_given(struct survey *survey, const char *const *words) {
    for (const bool rebases = text_is(*words, "rebase"); rebases && words[1] != NULL; words++) {
        if (choices_fit("-x|--exec", *words) && !survey_script(survey, words[1], ""))
            return false;
    }
    return true;
}

/* To clean named paths is to remove them, and is judged as that. */
static bool check_clean(struct survey *survey, const char *folder, const char *const *words,
                        struct error *error) {
    bool names_paths = false;
    for (const char *const *word = words + 1;
         *word != NULL && !arguments_have(words, "-n|--dry-run"); word++) {
        if (choices_fit("-*|.|./|:*|[*]", *word))
            continue;
        names_paths = true;
        if (!danger_check_path(survey_context(survey), folder, *word, TOUCH_REMOVE, error))
            return false;
    }
    return (names_paths && !arguments_have(words, ".|./|:*|[*]")) ||
           danger_check_phrases(survey_context(survey), "git", words, error);
}

bool danger_check_git(struct survey *survey, const struct step *step, struct error *error) {
    AUTO_FREE char *folder = xstrdup(survey_folder(survey));
    const char *const *command = step->words + 1;
    for (; *command != NULL && **command == '-'; command++) {
        if (text_is(*command, "-C") && command[1] != NULL) {
            AUTO_FREE char *former = folder;
            folder = path_tidy(former, command[1]);
        }
        command += choices_fit(GLOBAL_VALUED, *command) && command[1] != NULL;
    }
    if (*command == NULL)
        return true;
    for (const char *const *setting = step->words + 1; setting < command; setting++) {
        if (!check_setting(survey, *setting, command, error))
            return false;
    }
    AUTO_LIST plain = {0};
    add_plain_words(&plain, command);
    const char *const *words = (const char *const *)plain.items;
    if (text_is(*command, "clean"))
        return check_clean(survey, folder, words, error);
    return danger_check_phrases(survey_context(survey), "git", words, error) &&
           (!choices_fit(RUNS_HOOKS, *command) || check_switches(survey, error)) &&
           (!text_is(*command, "config") || check_config(survey, command, error)) &&
           (!choices_fit("apply|am", *command) || arguments_have(words, "--check|--stat") ||
            danger_check_patch(survey, step, folder, error)) &&
           check_named_files(survey, folder, words, error) && check_commands_given(survey, command);
}
