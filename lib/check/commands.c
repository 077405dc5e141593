/* A group's "run" lines. */
#include "check/task.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "check/checklist.h"
#include "finding/reading.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* What git tells a hook. A test suite that inherited them would make its repositories in ours. */
#define HOOK_VARIABLES "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX"

enum { SHORTEST_SECRET = 6 };

/* Adds the command with its linter's flags, and says which linter that is, if any. */
static bool build(const struct config_section *group, const char *line,
                  const struct linters *linters, const struct linter **linter, struct list *argv,
                  struct error *error) {
    AUTO_LIST words = {0};
    const char *named = config_text(group, "linter", NULL);
    if (!words_split(line, "", &words, error))
        return false;
    *linter = text_is(named, "none") ? NULL
              : named != NULL        ? linter_require(linters, named, error)
                                     : linter_find(linters, linter_name_in(words.items));
    if (*linter == NULL && named != NULL && !text_is(named, "none"))
        return false;
    if (*linter != NULL && named == NULL && linter_use_of(*linter, words.items) == LINTER_ASIDE)
        *linter = NULL;
    if (*linter != NULL)
        return linter_command(*linter, words.items, argv, error);
    for (size_t i = 0; i < words.count; i++)
        list_add(argv, words.items[i]);
    return true;
}

/* As mere arguments they would do harm: "lint && test" could pass with no test run. */
static bool check_operators(const char *line, struct error *error) {
    AUTO_LIST words = {0};
    if (!words_split(line, "&|;<>", &words, error))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (text_among(word, "&& || | & < 2>&1") || *word == '>' ||
            (text_ends(word, ";") && !text_ends(word, "\\;")))
            return fail(error, EX_CONFIG,
                        "no shell reads this, so \"%s\" would be an argument: write a run line for "
                        "each command, or use sh -c '...'",
                        word);
    }
    return true;
}

bool group_check_commands(const struct config_section *group, const struct linters *linters,
                          struct error *error) {
    config_foreach_value (entry, group, "run") {
        const struct linter *linter;
        AUTO_LIST argv = {0};
        if (!check_operators(entry->value, error) ||
            !build(group, entry->value, linters, &linter, &argv, error))
            return fail(error, EX_CONFIG, "%s:%d: %s", group->config->path, entry->line,
                        error->message);
    }
    return true;
}

bool task_has_commands(const struct task *task) {
    return group_has(task->group, "run") &&
           (config_flag(task->group, "pass-files", true) ? task->selection.count > 0
                                                         : task->selection.is_touched);
}

static void clear_environment(const struct config *user) {
    AUTO_LIST secrets = {0};
    AUTO_LIST names = {0};
    config_secrets_at_hand(user, &secrets);
    list_split(&names, HOOK_VARIABLES, " ");
    for (char **variable = environ; *variable != NULL; variable++) {
        const char *equals = strchr(*variable, '=');
        if (equals != NULL &&
            (text_starts(*variable, GIT_MERGED) ||
             (strlen(equals + 1) >= SHORTEST_SECRET && list_has(&secrets, equals + 1))))
            list_add_part(&names, *variable, (size_t)(equals - *variable));
    }
    for (size_t i = 0; i < names.count; i++)
        unsetenv(names.items[i]);
}

static void explain_absence(const struct task *task, const char *program, struct buffer *output) {
    AUTO_FREE char *original = path_from(task->repository->root, program);
    if (strchr(program, '/') != NULL && access(program, F_OK) != 0 && access(original, F_OK) == 0)
        buffer_printf(output, "%s is not staged: git add it, or name it in borrow under [check]\n",
                      program);
}

static bool run_line(const struct task *task, const char *line, const struct list *paths,
                     struct check_result *result, struct error *error) {
    const char *root = task->selection.changes->folder;
    struct reading reading = {.tool = task->group->name,
                              .folder = task->folder,
                              .root = root != NULL ? root : task->folder};
    size_t next = 0;
    do {
        AUTO_LIST argv = {0};
        AUTO_RESULT ended = {0};
        if (!build(task->group, line, task->linters, &reading.linter, &argv, error))
            return false;
        const int64_t left = task->deadline - clock_elapsed();
        if (left <= 0)
            return fail(error, EX_TEMPFAIL, "no time was left for: %s", line);
        argv_add_names(&argv, paths, &next);
        process_run(&(struct process){.argv = argv.items,
                                      .timeout = left,
                                      .contained = true,
                                      .pass_on = reading_keep_all},
                    &ended);
        reading_take(&reading, &ended, result);
        if (ended.exit_status != 0)
            explain_absence(task, argv.items[0], &result->output);
    } while (next < paths->count);
    return true;
}

/* The folder will be gone by the time that anyone reads of it. */
static void drop_folder_name(struct buffer *output, const char *folder) {
    AUTO_FREE char *prefix = xformat("%s/", folder);
    if (strlen(buffer_text(output)) != output->length)
        return;
    AUTO_FREE char *plain = text_replace(buffer_text(output), prefix, "");
    buffer_clear(output);
    buffer_add_text(output, plain);
}

bool task_run_commands(const struct task *task, struct check_result *result, struct error *error) {
    if (!task_has_commands(task))
        return true;
    if (task->folder_fault != NULL)
        return fail(error, task->folder_fault->status, "%s", task->folder_fault->message);
    if (chdir(task->folder) != 0)
        return fail(error, EX_IOERR, "%s: %s", task->folder, strerror(errno));
    clear_environment(task->user);
    setenv("PWD", task->folder, true);
    const struct changes *changes = task->selection.changes;
    AUTO_LIST paths = {0};
    if (config_flag(task->group, "pass-files", true) && changes->place == CHANGES_IN_MESSAGE)
        list_adopt(&paths, path_from(changes->folder, changes->all[0].path));
    else if (config_flag(task->group, "pass-files", true))
        selection_paths(&task->selection, &paths);
    result_worsen(result, RESULT_PASSED);
    bool ran = true;
    config_foreach_value (entry, task->group, "run") {
        ran = ran && run_line(task, entry->value, &paths, result, error);
    }
    if (changes->place == CHANGES_IN_INDEX)
        drop_folder_name(&result->output, task->folder);
    return ran;
}
