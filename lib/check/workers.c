/*
 * A worker leads a session, so that whatever it starts can be ended with it and none of that can
 * take the terminal. It leaves its result in a file in memory, which no amount of it can block.
 */
#include "check/task.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/stop.h"
#include "check/checklist.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A worker ends its own commands on time, and so keeps what they printed. This is for the rest. */
#define GRACE (3 * SECOND)

struct worker {
    pid_t pid; /* 0 once it is over. */
    int life;  /* A pipe that it never writes, and that closes as it ends. */
    int answer;
    int64_t began_at;
};

static void break_with(struct check_result *result, const char *cause) {
    result_worsen(result, RESULT_BROKEN);
    buffer_printf(&result->output, "%s\n", cause);
}

static void end_session(int number) {
    (void)number;
    kill(0, SIGKILL);
}

static _Noreturn void work(const struct task *task, pid_t parent, int answer) {
    static bool (*const kinds[])(const struct task *, struct check_result *, struct error *) = {
        task_run_builtins, task_run_ignores, task_run_review, task_run_commands};
    if (setsid() < 0 || signal(SIGTERM, end_session) == SIG_ERR ||
        prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)
        _exit(EX_OSERR);
    struct check_result result = {.status = RESULT_SKIPPED};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        struct error error;
        if (!kinds[i](task, &result, &error))
            break_with(&result, error.message);
    }
    finding_sort(result.findings);
    const char *text = tree_text(result_to_tree(&result));
    _exit(write_fully(answer, text, strlen(text)) ? EX_OK : EX_IOERR);
}

static bool start(struct worker *worker, struct task *task) {
    const pid_t parent = getpid();
    int ends[2] = {-1, -1};
    worker->began_at = clock_elapsed();
    task->deadline = worker->began_at + group_timeout(task->group);
    worker->answer = memfd_create("result", MFD_CLOEXEC);
    const pid_t child = worker->answer >= 0 && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        work(task, parent, worker->answer);
    close_descriptor(&ends[1]);
    worker->life = ends[0];
    worker->pid = child > 0 ? child : 0;
    if (child < 0) {
        close_descriptor(&worker->life);
        close_descriptor(&worker->answer);
    }
    return child > 0;
}

static bool read_answer(int answer, struct check_result *result) {
    AUTO_BUFFER text = {0};
    lseek(answer, 0, SEEK_SET);
    while (read_into(answer, &text, 65536) > 0)
        continue;
    json_auto_t *tree = tree_parse(buffer_text(&text));
    return result_from_tree(result, tree);
}

static void finish(struct worker *worker, const struct task *task, struct check_result *result) {
    const int64_t now = clock_elapsed();
    int status = 0;
    kill(worker->pid, SIGKILL); /* First, since it may not have its session yet. */
    kill(-worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!read_answer(worker->answer, result)) {
        AUTO_FREE char *cause =
            now >= task->deadline
                ? xformat("it ran out of time, after %s",
                          duration_format(group_timeout(task->group)).text)
                : xformat("its process ended with status %d", process_exit_status(status));
        break_with(result, cause);
    }
    result->duration = now - worker->began_at;
    worker->pid = 0;
    close_descriptor(&worker->life);
    close_descriptor(&worker->answer);
}

/* Waits for news, and finishes those that are due. Returns whether any was running. */
static bool tend(struct worker *workers, const struct task *tasks, size_t count,
                 struct check_result *results) {
    AUTO_FREE struct pollfd *lives = xalloc(count + 1, sizeof *lives);
    int64_t soonest = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        lives[i] = (struct pollfd){.fd = workers[i].life, .events = POLLIN};
        if (workers[i].pid != 0 && tasks[i].deadline + GRACE < soonest)
            soonest = tasks[i].deadline + GRACE;
    }
    if (soonest == INT64_MAX)
        return false;
    const int64_t wait = soonest - clock_elapsed();
    stop_poll(lives, count, wait > 0 ? wait : 0);
    for (size_t i = 0; i < count; i++) {
        if (workers[i].pid != 0 && (lives[i].revents != 0 || stop_requested() ||
                                    clock_elapsed() >= tasks[i].deadline + GRACE))
            finish(&workers[i], &tasks[i], &results[i]);
    }
    return true;
}

void tasks_run(struct task *tasks, size_t count, struct check_result *results) {
    AUTO_FREE struct worker *workers = xalloc(count + 1, sizeof *workers);
    for (size_t i = 0; i < count; i++) {
        if (!start(&workers[i], &tasks[i])) {
            AUTO_FREE char *cause = xformat("it could not start: %s", strerror(errno));
            break_with(&results[i], cause);
        }
    }
    while (tend(workers, tasks, count, results))
        continue;
    for (size_t i = 0; i < count; i++) {
        free(results[i].name);
        results[i].name = xstrdup(tasks[i].group->name);
    }
}
