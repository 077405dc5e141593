/* The order is that of mending: hooks are no use while the files that they read are broken. */
#include "check/verify.h"

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "check/checklist.h"
#include "check/commands.h"
#include "check/contents.h"
#include "check/hooks.h"
#include "check/ignores.h"
#include "doctor/exam.h"
#include "wiring/wiring.h"
#include "json/field.h"

#include <stdlib.h>
#include <unistd.h>

static bool verify_checklist(struct exam *exam, struct config *checklist,
                             const struct repository *repository) {
    AUTO_LINTERS linters = {0};
    struct error error;
    bool is_sound = checklist_load(checklist, repository->root, &error) &&
                    linters_load(&linters, &exam->config, checklist, &error);
    config_foreach (group, checklist, "group") {
        is_sound = is_sound && group_check_commands(group, &linters, &error);
    }
    exam->check = "checks";
    if (!is_sound) {
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error.message),
                    "Mend that line, with hook-check(1): until then commits are refused.");
        return false;
    }
    AUTO_FREE char *tracked = git_line(GIT("ls-files", "--", CHECKLIST_PATH), &error);
    if (text_is(tracked, CHECKLIST_PATH))
        exam_find(exam, RESULT_OK, CHECKLIST_PATH, "it can be read");
    else if (access(CHECKLIST_PATH, F_OK) != 0)
        exam_find(exam, RESULT_OK, NULL, "there is no " CHECKLIST_PATH ", so the usual ones run");
    else
        exam_advise(exam_find(exam, RESULT_WARN, CHECKLIST_PATH,
                              "it is not in Git, so nobody else gets these checks"),
                    "Run \"git add " CHECKLIST_PATH "\".");
    return true;
}

static void verify_group(struct exam *exam, const struct config_section *group) {
    config_foreach_value (entry, group, "run") {
        AUTO_LIST words = {0};
        struct error unread;
        if (!words_split(entry->value, "", &words, &unread) || words.count == 0)
            continue;
        AUTO_FREE char *found = wiring_find_program(words.items[0]);
        if (found == NULL)
            exam_advise(
                exam_find(exam, RESULT_FAIL, group->name, "%s cannot be run", words.items[0]),
                "Install %s, or put it on the PATH.", words.items[0]);
    }
    if (group_has(group, "review") && config_find(&exam->config, "review", "") == NULL)
        exam_advise(exam_find(exam, RESULT_WARN, group->name, "it is skipped, for want of a model"),
                    "Name one under [review] in your hookline.conf.");
}

/* A first group of one's own takes the place of the usual ones, which is easily overlooked. */
static void verify_keys(struct exam *exam, const struct config *checklist, const char *hook) {
    AUTO_LIST builtins = {0};
    config_foreach (group, checklist, "group") {
        if (group_runs_on(group, hook))
            config_list(group, "builtin", &builtins);
    }
    if (!list_has(&builtins, "private-keys"))
        exam_advise(exam_find(exam, RESULT_WARN, hook, "no group looks for private keys"),
                    "Add one with \"on = %s\" and \"builtin = private-keys\".", hook);
}

static void verify_reach(struct exam *exam, const struct config *checklist,
                         const struct repository *repository) {
    AUTO_CHANGES tracked = {0};
    struct error unlisted;
    if (!changes_named(&tracked, repository, (char *[]){NULL}, &unlisted) ||
        !contents_find_interpreters(&tracked, &unlisted))
        return;
    config_foreach (group, checklist, "group") {
        AUTO_SELECTION selection = {0};
        changes_select(&tracked, group, &selection);
        if (!selection.is_touched)
            exam_advise(
                exam_find(exam, RESULT_WARN, group->name, "no tracked file is this group's"),
                "Look over its files and exclude: they are globs, like *.py.");
    }
}

static bool verify_hooks(struct exam *exam, const struct repository *repository,
                         struct error *error) {
    AUTO_FREE char *folder = repository_path(repository, "hooks", error);
    AUTO_LIST names = {0};
    list_split(&names, GIT_HOOKS, " ");
    exam->check = "git";
    for (size_t i = 0; i < names.count && folder != NULL; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        const char *fault = hook_fault(path);
        if (fault == NULL)
            exam_find(exam, RESULT_OK, path, "it runs hook-check");
        else
            exam_advise(exam_find(exam, RESULT_FAIL, path, "%s", fault),
                        "Run \"hook-check install\".");
    }
    return folder != NULL;
}

static bool verify_ignores(struct exam *exam, const struct config *checklist,
                           const struct repository *repository, struct error *error) {
    AUTO_LIST required = {0};
    AUTO_LIST missing = {0};
    config_foreach (group, checklist, "group") {
        config_list(group, "ignored", &required);
    }
    exam->check = "ignores";
    if (required.count == 0)
        exam_find(exam, RESULT_SKIPPED, NULL, "no group requires any");
    else if (!ignores_missing(repository, NULL, &required, &missing, error))
        return false;
    else if (missing.count == 0)
        exam_find(exam, RESULT_OK, NULL, "all that must be ignored is");
    for (size_t i = 0; i < missing.count; i++)
        exam_advise(exam_find(exam, RESULT_FAIL, missing.items[i], "it is not ignored"),
                    "Add %s to .gitignore.", missing.items[i]);
    return true;
}

static bool examine(struct exam *exam, const char *config_path, struct error *error) {
    AUTO_REPOSITORY repository = {0};
    AUTO_CONFIG checklist = {0};
    if (!config_load(&exam->config, config_path, error)) {
        exam_advise(exam_find(exam, RESULT_FAIL, NULL, "%s", error->message),
                    "Mend that line, with hookline.conf(5): until then commits are refused.");
        return true;
    }
    if (!repository_enter(&repository, error))
        return false;
    wiring_examine_policy(exam);
    const bool is_sound = verify_checklist(exam, &checklist, &repository);
    config_foreach (group, &checklist, "group") {
        verify_group(exam, group);
    }
    if (is_sound) {
        verify_reach(exam, &checklist, &repository);
        verify_keys(exam, &checklist, "pre-commit");
        verify_keys(exam, &checklist, "pre-push");
    }
    if (!verify_hooks(exam, &repository, error) ||
        (is_sound && !verify_ignores(exam, &checklist, &repository, error)))
        return false;
    wiring_examine_agents(exam, &(struct list){0});
    return true;
}

bool check_verify(const char *config_path, bool as_text, struct error *error) {
    json_auto_t *findings = json_array();
    struct exam exam = {.findings = findings, .check = "configuration"};
    const bool examined = examine(&exam, config_path, error);
    config_release(&exam.config);
    if (!examined || exam_report(findings, as_text, error))
        return examined;
    fflush(stdout);
    const json_t *first = NULL;
    for (size_t i = 0; !field_is(first, "result", "fail"); i++)
        first = json_array_get(findings, i);
    return fail(error, error->status, "%s; mend this first: %s: %s%s%s. %s", error->message,
                field_text(first, "check"), field_text(first, "subject"),
                *field_text(first, "subject") != '\0' ? ": " : "", field_text(first, "detail"),
                field_text(first, "advice"));
}
