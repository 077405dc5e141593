#include "base/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_HEAD = 16 * 1024, KEPT_TAIL = 16 * 1024, CLOSE_ON_EXEC_ONLY = 1 << 2 };

/* One pipe from the child, and where its bytes go. */
struct capture {
    int ends[2];
    struct buffer *kept;
    size_t cut;
    void (*pass_on)(int descriptor, struct buffer *printed, bool last);
    int stands_for; /* The child's descriptor. */
};

enum { OUTPUT, ERRORS, START_FAILURE, CAPTURES };

void process_result_release(struct process_result *result) {
    buffer_release(&result->output);
    buffer_release(&result->errors);
}

int process_exit_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void process_reset(void) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    if (syscall(SYS_close_range, 3U, ~0U, CLOSE_ON_EXEC_ONLY) == 0)
        return;
    const long limit = sysconf(_SC_OPEN_MAX);
    for (int descriptor = 3; descriptor < limit && descriptor < 65536; descriptor++)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

static bool isolate(void) {
    static char path[] = "PATH=" PROCESS_PATH, language[] = "LC_ALL=C",
                home[] = "HOME=/nonexistent";
    static char *environment[] = {path, language, home, NULL};
    environ = environment;
    return setsid() >= 0 && chdir("/") == 0;
}

static _Noreturn void become(const struct process *process, int input,
                             const struct capture captures[CAPTURES]) {
    const bool ready =
        dup2(input, STDIN_FILENO) >= 0 && dup2(captures[OUTPUT].ends[1], STDOUT_FILENO) >= 0 &&
        dup2(captures[ERRORS].ends[1], STDERR_FILENO) >= 0 && (!process->isolated || isolate()) &&
        (!process->contained || prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    if (ready) {
        process_reset();
        if (process->prepare == NULL || process->prepare(process->context))
            execvp(process->argv[0], process->argv);
    }
    const int cause = errno;
    const char *reason = strerror(cause);
    write_fully(captures[START_FAILURE].ends[1], reason, strlen(reason));
    _exit(cause == ENOENT ? 127 : 126);
}

/* A file rather than a pipe, so that a child that never reads cannot block us. */
static int open_input(const struct process *process) {
    const char *text = process->input;
    if (process->input_from != NULL)
        return fcntl(*process->input_from, F_DUPFD_CLOEXEC, 3);
    if (text == NULL)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    int file = memfd_create("input", MFD_CLOEXEC);
    if (file >= 0 && (!write_fully(file, text, strlen(text)) || lseek(file, 0, SEEK_SET) != 0))
        close_descriptor(&file);
    return file;
}

/* Returns whether there may be more to read at once. */
static bool capture_some(struct capture *capture) {
    if (capture->ends[0] < 0)
        return false;
    struct buffer *kept = capture->kept;
    const ssize_t got = read_into(capture->ends[0], kept, 65536);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_descriptor(&capture->ends[0]);
    if (capture->pass_on != NULL) {
        capture->pass_on(capture->stands_for, kept, false);
    } else if (kept->length > KEPT_HEAD + KEPT_TAIL) {
        capture->cut += kept->length - KEPT_HEAD - KEPT_TAIL;
        memmove(kept->data + KEPT_HEAD, kept->data + kept->length - KEPT_TAIL, KEPT_TAIL);
        buffer_cut(kept, KEPT_HEAD + KEPT_TAIL);
    }
    return got > 0;
}

static void capture_finish(struct capture *capture) {
    /* Bounded, because a daemon that the command started may hold the pipe and keep writing. */
    for (int reads = 0; reads < 32 && capture_some(capture); reads++)
        continue;
    close_descriptor(&capture->ends[0]);
    close_descriptor(&capture->ends[1]);
    if (capture->pass_on != NULL)
        capture->pass_on(capture->stands_for, capture->kept, true);
    if (capture->cut == 0)
        return;
    AUTO_BUFFER tail = {0};
    buffer_add(&tail, capture->kept->data + KEPT_HEAD, KEPT_TAIL);
    buffer_cut(capture->kept, KEPT_HEAD);
    buffer_printf(capture->kept, "\n[%zu bytes cut]\n", capture->cut);
    buffer_add(capture->kept, tail.data, tail.length);
}

static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    /* Left unreaped, so that its id cannot pass to a stranger before we signal its group. */
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Reads until the child ends. Returns false if it must be killed first. */
static bool watch(const struct process *process, pid_t child, struct capture captures[CAPTURES]) {
    const int64_t deadline = clock_elapsed() + process->timeout;
    AUTO_CLOSE int ended = (int)syscall(SYS_pidfd_open, child, 0);
    while (!has_ended(child)) {
        if ((process->timeout > 0 && clock_elapsed() >= deadline) ||
            (process->contained && stop_requested()))
            return false;
        struct pollfd waits[] = {{.fd = captures[OUTPUT].ends[0], .events = POLLIN},
                                 {.fd = captures[ERRORS].ends[0], .events = POLLIN},
                                 {.fd = ended, .events = POLLIN}};
        poll(waits, COUNT(waits), ended >= 0 ? 50 : 5);
        capture_some(&captures[OUTPUT]);
        capture_some(&captures[ERRORS]);
    }
    return true;
}

static void supervise(const struct process *process, pid_t child, struct capture captures[CAPTURES],
                      struct process_result *result) {
    for (size_t i = 0; i < CAPTURES; i++)
        close_descriptor(&captures[i].ends[1]);
    const bool ended = watch(process, child, captures);
    result->timed_out = !ended && !stop_requested();
    if (process->dismiss != NULL)
        process->dismiss(child);
    if (process->isolated && (!ended || process->contained))
        kill(-child, SIGKILL);
    if (!ended)
        kill(child, SIGKILL);
    /* One stuck in the kernel, as on a dead mount, is abandoned rather than waited for. */
    int status = SIGKILL;
    const int64_t patience = clock_elapsed() + 2 * SECOND;
    while (waitpid(child, &status, WNOHANG) == 0 && clock_elapsed() < patience)
        poll(NULL, 0, 1);
    result->exit_status = process_exit_status(status);
}

void process_run(const struct process *process, struct process_result *result) {
    const int64_t start = clock_elapsed();
    AUTO_BUFFER failure = {0};
    struct capture captures[CAPTURES] = {{.ends = {-1, -1},
                                          .kept = &result->output,
                                          .pass_on = process->pass_on,
                                          .stands_for = STDOUT_FILENO},
                                         {.ends = {-1, -1},
                                          .kept = &result->errors,
                                          .pass_on = process->pass_on,
                                          .stands_for = STDERR_FILENO},
                                         {.ends = {-1, -1}, .kept = &failure}};
    AUTO_CLOSE int input = open_input(process);
    bool ready = input >= 0;
    for (size_t i = 0; i < CAPTURES && ready; i++)
        ready = pipe2(captures[i].ends, O_CLOEXEC) == 0 &&
                fcntl(captures[i].ends[0], F_SETFL, O_NONBLOCK) == 0;

    const pid_t child = ready ? fork() : -1;
    if (child == 0)
        become(process, input, captures);
    result->exit_status = 126;
    if (child < 0)
        buffer_add_text(&failure, strerror(errno));
    else
        supervise(process, child, captures, result);

    for (size_t i = 0; i < CAPTURES; i++)
        capture_finish(&captures[i]);
    result->started = failure.length == 0;
    if (!result->started)
        buffer_printf(&result->errors, "cannot run %s: %s\n", process->argv[0], failure.data);
    result->duration = clock_elapsed() - start;
}
