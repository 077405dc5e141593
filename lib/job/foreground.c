/*
 * The command stays in our process group, as any member of a pipeline does, so the terminal's
 * signals reach it by themselves. We hand on only those that were sent to us, and stop when it
 * stops.
 */
#include "job/foreground.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void foreground_become(char *const *argv) {
    signal(SIGXFSZ, SIG_DFL);
    execvp(argv[0], argv);
    const int cause = errno;
    complain("cannot run %s: %s", argv[0], strerror(cause));
    _exit(cause == ENOENT ? 127 : 126);
}

static void suffer(int number) {
    sigset_t alone;
    sigemptyset(&alone);
    sigaddset(&alone, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &alone, NULL);
    sigprocmask(SIG_BLOCK, &alone, NULL);
}

static bool is_for_command(const siginfo_t *info, pid_t child) {
    /* Of the terminal's signals, a hang-up alone goes to the session's leader and not the group. */
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGHUP && getsid(0) == getpid();
    return info->si_signo != SIGCHLD && info->si_signo != SIGCONT && info->si_pid != child &&
           info->si_pid != getpid();
}

static bool has_terminal(void) {
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0;
}

/*
 * "fg" continues the whole group, but a signal sent to us alone leaves the command stopped.
 * Any of the given changes in its state shows that it has had a signal of its own.
 */
static void continue_unless(pid_t child, int changes) {
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)child, &info, changes | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0)
        kill(child, SIGCONT);
}

/* By the time we wake, the command may have been continued with us and have stopped afresh. */
static void stop_alike(pid_t child, int number) {
    suffer(number);
    sigset_t waking;
    sigemptyset(&waking);
    sigaddset(&waking, SIGCONT);
    if (sigtimedwait(&waking, NULL, &(struct timespec){0}) == SIGCONT)
        continue_unless(child, WCONTINUED | WSTOPPED);
}

/* To stop now would throw that signal away. */
static bool is_being_continued(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT) == 1;
}

static int stand_by(pid_t child, const sigset_t *signals) {
    bool asked_to_stop = false;
    for (;;) {
        int status = 0;
        siginfo_t info;
        const pid_t changed = waitpid(child, &status, WNOHANG | WUNTRACED);
        if (changed != 0 && !WIFSTOPPED(status))
            return status;
        /* With no job control, whoever stopped the command will not think of continuing us. */
        if (changed != 0 && (asked_to_stop || has_terminal()) && !is_being_continued()) {
            stop_alike(child, WSTOPSIG(status));
            asked_to_stop = false;
        }
        if (sigwaitinfo(signals, &info) < 0)
            continue;
        asked_to_stop |= info.si_signo == SIGTSTP;
        if (is_for_command(&info, child))
            kill(child, info.si_signo);
        else if (info.si_signo == SIGCONT)
            continue_unless(child, WCONTINUED);
    }
}

int foreground_run(char *const *argv, void (*prepare)(const char *), const char *argument) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const pid_t parent = getpid(), child = fork();
    if (child > 0)
        return stand_by(child, &all);
    /* SIGKILL cannot be handed on. If we could not fork, it is better unwatched than not run. */
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        raise(SIGKILL);
    prepare(argument);
    sigprocmask(SIG_SETMASK, &before, NULL);
    foreground_become(argv);
}

int foreground_end_alike(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* Our core would take the place of the command's. */
    suffer(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}
