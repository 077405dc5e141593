#include "check/run.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "check/checklist.h"
#include "check/contents.h"
#include "check/replica.h"
#include "check/task.h"
#include "finding/history.h"
#include "finding/show.h"
#include "sandbox/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* What every run of one process shares: a push has a run for each commit that it sends. */
struct occasion {
    const struct check_order *order;
    const char *hook; /* Whose groups these are. */
    const char *name;
    enum show_format format;
    struct repository repository;
    struct config checklist;
    struct linters linters;
    struct task *tasks;
    size_t count;
    struct scratch scratch;
    int runs;
    int64_t began_at;
    bool has_failed;
};

static void occasion_release(struct occasion *occasion) {
    if (*occasion->scratch.path != '\0')
        scratch_remove(&occasion->scratch);
    free(occasion->tasks);
    linters_release(&occasion->linters);
    config_release(&occasion->checklist);
    repository_release(&occasion->repository);
    if (stop_requested())
        stop_by_signal(stop_requested());
}

static bool any_group_has(const struct occasion *occasion, const char *key) {
    for (size_t i = 0; i < occasion->count; i++) {
        if (group_has(occasion->tasks[i].group, key))
            return true;
    }
    return false;
}

static bool choose_groups(struct occasion *occasion, struct error *error) {
    const struct list *named = occasion->order->groups;
    for (size_t i = 0; i < named->count; i++) {
        struct nearest nearest = {.word = named->items[i]};
        config_foreach (group, &occasion->checklist, "group") {
            nearest_offer(&nearest, group->name);
        }
        if (config_find(&occasion->checklist, "group", nearest.word) == NULL)
            return fail(error, EX_USAGE, "there is no group \"%s\"; the nearest is \"%s\"",
                        nearest.word, nearest.best);
    }
    occasion->tasks = xalloc(occasion->checklist.count, sizeof *occasion->tasks);
    config_foreach (group, &occasion->checklist, "group") {
        if (named->count > 0 ? list_has(named, group->name) : group_runs_on(group, occasion->hook))
            occasion->tasks[occasion->count++] = (struct task){.group = group,
                                                               .user = occasion->order->user,
                                                               .repository = &occasion->repository,
                                                               .linters = &occasion->linters,
                                                               .scratch = occasion->scratch.path};
    }
    return true;
}

static bool prepare(struct occasion *occasion, struct error *error) {
    if (!show_format_choose(occasion->order->format, &occasion->format, error) ||
        !checklist_load(&occasion->checklist, occasion->repository.root, error) ||
        !choose_groups(occasion, error))
        return false;
    stop_catch();
    if (!any_group_has(occasion, "run"))
        return true;
    bool is_sound =
        linters_load(&occasion->linters, occasion->order->user, &occasion->checklist, error);
    for (size_t i = 0; i < occasion->count && is_sound; i++)
        is_sound = group_check_commands(occasion->tasks[i].group, &occasion->linters, error);
    return is_sound;
}

static bool need_scratch(struct occasion *occasion, struct error *error) {
    const char *base = environment_temporary("/tmp");
    if (*occasion->scratch.path != '\0')
        return true;
    if (!scratch_make_in(&occasion->scratch, base)) {
        *occasion->scratch.path = '\0';
        return fail(error, EX_CANTCREAT, "cannot make a folder in %s: %s", base, strerror(errno));
    }
    scratch_sweep(&occasion->scratch);
    return true;
}

static void report(struct occasion *occasion, const struct check_result *results) {
    const struct check_run run = {.name = occasion->name,
                                  .root = occasion->repository.root,
                                  .results = results,
                                  .count = occasion->count,
                                  .duration = clock_elapsed() - occasion->began_at};
    AUTO_BUFFER shown = {0};
    show_run(&shown, &run, occasion->format, occasion->order->verbose);
    fwrite(buffer_text(&shown), 1, shown.length, stdout);
    fflush(stdout);
    history_keep(occasion->order->user, &run);
    occasion->has_failed |= !check_run_passed(&run);
    occasion->began_at = clock_elapsed();
}

/* Under the repository's own name, which some tools take for the project's. To be freed. */
static char *replica_folder(struct occasion *occasion) {
    return xformat("%s/%d%s", occasion->scratch.path, ++occasion->runs,
                   strrchr(occasion->repository.root, '/'));
}

static bool run_groups(struct occasion *occasion, struct changes *changes, const char *head,
                       struct error *error) {
    const bool is_staged = changes->place == CHANGES_IN_INDEX;
    if ((any_group_has(occasion, "interpreters") && !contents_find_interpreters(changes, error)) ||
        (is_staged && any_group_has(occasion, "ignored") && !need_scratch(occasion, error)))
        return false;
    AUTO_FREE char *replica = NULL;
    struct error fault = {0};
    for (size_t i = 0; i < occasion->count; i++) {
        struct task *task = &occasion->tasks[i];
        changes_select(changes, task->group, &task->selection);
        if (is_staged && replica == NULL && task_has_commands(task) &&
            need_scratch(occasion, &fault)) {
            replica = replica_folder(occasion);
            replica_make(replica, &occasion->repository, changes, &occasion->checklist, head,
                         &fault);
        }
        task->folder = is_staged ? replica : occasion->repository.root;
        task->folder_fault = fault.status != EX_OK ? &fault : NULL;
    }
    AUTO_FREE struct check_result *results = xalloc(occasion->count + 1, sizeof *results);
    tasks_run(occasion->tasks, occasion->count, results);
    if (!stop_requested())
        report(occasion, results);
    for (size_t i = 0; i < occasion->count; i++) {
        result_release(&results[i]);
        selection_release(&occasion->tasks[i].selection);
    }
    return true;
}

static bool run_staged(struct occasion *occasion, struct error *error) {
    AUTO_CHANGES changes = {0};
    return changes_staged(&changes, &occasion->repository, error) &&
           run_groups(occasion, &changes, "HEAD", error);
}

static bool run_named(struct occasion *occasion, struct error *error) {
    AUTO_CHANGES changes = {0};
    return changes_named(&changes, &occasion->repository, occasion->order->operands, error) &&
           run_groups(occasion, &changes, NULL, error);
}

static bool run_message(struct occasion *occasion, struct error *error) {
    const char *file = occasion->order->operands[1];
    if (file == NULL)
        return fail(error, EX_USAGE, "commit-msg needs the file that holds the message");
    AUTO_FREE char *path = path_from(occasion->repository.started, file);
    AUTO_CHANGES changes = {0};
    return need_scratch(occasion, error) &&
           changes_message(&changes, path, occasion->scratch.path, error) &&
           run_groups(occasion, &changes, NULL, error);
}

static bool run_commit(struct occasion *occasion, const char *commit, const char *const known[],
                       struct error *error) {
    AUTO_CHANGES changes = {0};
    if (!need_scratch(occasion, error) ||
        !changes_committed(&changes, commit, known, occasion->scratch.path, error))
        return false;
    if (changes.base == NULL)
        return true;
    const bool looks_back =
        any_group_has(occasion, "builtin") || any_group_has(occasion, "max-size");
    return (!looks_back || changes_add_earlier(&changes, commit, known, error)) &&
           run_groups(occasion, &changes, commit, error);
}

/* The id of the commit that a revision leads to, to be freed; NULL if it leads to none. */
static char *find_commit(const char *revision) {
    struct error none;
    AUTO_FREE char *peeled = xformat("%s^{commit}", revision);
    return *revision != '-' ? git_line(GIT("rev-parse", "--verify", "-q", peeled), &none) : NULL;
}

static bool run_since(struct occasion *occasion, struct error *error) {
    AUTO_FREE char *since = find_commit(occasion->order->since);
    if (since == NULL)
        return fail(error, EX_USAGE, "--since: there is no commit \"%s\" here",
                    occasion->order->since);
    return run_commit(occasion, "HEAD", (const char *[]){since, NULL}, error);
}

/* Each line is "OUR-REF OUR-ID THEIR-REF THEIR-ID". A deletion's id is zeros, and no commit. */
static bool run_push(struct occasion *occasion, struct error *error) {
    const char *remote = occasion->order->operands[1];
    AUTO_FREE char *tracked = xformat("--remotes=%s/*", remote != NULL ? remote : "*");
    AUTO_BUFFER input = {0};
    AUTO_LIST lines = {0};
    AUTO_LIST done = {0};
    while (read_into(STDIN_FILENO, &input, 65536) > 0)
        continue;
    list_split(&lines, buffer_text(&input), "\n");
    for (size_t i = 0; i < lines.count && !stop_requested(); i++) {
        AUTO_LIST words = {0};
        list_split(&words, lines.items[i], " ");
        if (words.count < 4) /* More, if our side is written like "main@{1 day ago}". */
            return fail(error, EX_DATAERR, "pre-push: line %zu is not as git writes it", i + 1);
        AUTO_FREE char *commit = find_commit(words.items[words.count - 3]);
        const char *const known[] = {words.items[words.count - 1], tracked, NULL};
        if (commit == NULL || list_has(&done, commit))
            continue;
        list_add(&done, commit);
        if (!run_commit(occasion, commit, known, error))
            return false;
    }
    return true;
}

static bool is_bare(void) {
    struct error unknown;
    AUTO_FREE char *answer = git_line(GIT("rev-parse", "--is-bare-repository"), &unknown);
    return text_is(answer, "true");
}

static bool conduct(const struct check_order *order, const char *hook, const char *name,
                    bool (*run)(struct occasion *, struct error *), struct error *error) {
    AUTO(occasion_release)
    struct occasion occasion = {
        .order = order, .hook = hook, .name = name, .began_at = clock_elapsed()};
    /* A bare repository may push, and has no checks. */
    if (!repository_enter(&occasion.repository, error))
        return run == run_push && is_bare();
    return prepare(&occasion, error) && (occasion.count == 0 || run(&occasion, error)) &&
           (!occasion.has_failed || fail(error, EX_DATAERR, "%s", ""));
}

bool check_by_hand(const struct check_order *order, struct error *error) {
    const bool has_files = *order->operands != NULL;
    if (has_files + order->all + (order->since != NULL) > 1)
        return fail(error, EX_USAGE, "give files, --all or --since, but only one of them");
    return conduct(order, "pre-commit", "run",
                   order->since != NULL      ? run_since
                   : has_files || order->all ? run_named
                                             : run_staged,
                   error);
}

bool check_as_hook(const struct check_order *order, struct error *error) {
    static const struct {
        const char *name;
        const char *groups;
        bool (*run)(struct occasion *occasion, struct error *error);
    } hooks[] = {
        {"pre-commit", "pre-commit", run_staged},
        {"pre-merge-commit", "pre-commit", run_staged},
        {"commit-msg", "commit-msg", run_message},
        {"pre-push", "pre-push", run_push},
    };
    for (size_t i = 0; i < COUNT(hooks); i++) {
        if (text_is(hooks[i].name, order->operands[0]))
            return conduct(order, hooks[i].groups, hooks[i].name, hooks[i].run, error);
    }
    return fail(error, EX_USAGE, "\"%s\" is not one of: " GIT_HOOKS, order->operands[0]);
}
