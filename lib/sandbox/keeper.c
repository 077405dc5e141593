#include "sandbox/keeper.h"

#include "base/clock.h"
#include "base/file.h"
#include "sandbox/broker.h"
#include "sandbox/confine.h"
#include "sandbox/session.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB (INT64_C(1024) * 1024)
#define CLEARING_PATIENCE (2 * SECOND)

enum { CENSUS_INTERVAL = 50, KILLED = 128 + SIGKILL, UNSHARE_TABLE = 1 << 1 };

/* The listener's number travels in an eventfd, where -1 and 0 cannot. */
enum { LISTENER_BIAS = 2 };

struct keeper {
    const struct charge *charge;
    struct scratch scratch;
    struct broker broker;
    pid_t command;
    int status; /* The command's, or -1 while it runs. */
};

static int open_process(pid_t pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* Whatever else we hold is the owner's, such as its locks on the ledger. */
static void close_all_but(int one, int other) {
    const int kept[] = {one < other ? one : other, one < other ? other : one};
    unsigned from = STDERR_FILENO + 1;
    for (size_t i = 0; i < COUNT(kept); i++) {
        if (kept[i] < (int)from)
            continue;
        syscall(SYS_close_range, from, kept[i] - 1, 0);
        from = (unsigned)kept[i] + 1;
    }
    syscall(SYS_close_range, from, ~0U, 0);
}

/* Reaps whatever has ended. Returns whether any child is left. */
static bool reap(struct keeper *keeper) {
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (child == keeper->command)
            keeper->status = process_exit_status(status);
    }
    return child == 0;
}

static bool is_within_limits(struct keeper *keeper) {
    struct stat scratch = {0};
    fstat(keeper->scratch.folder, &scratch);
    const struct census census = session_count(getpid(), scratch.st_dev);
    if (census.processes > SANDBOX_PROCESSES)
        broker_tell(&keeper->broker, "stopped at the limit of %d processes", SANDBOX_PROCESSES);
    else if (census.memory > SANDBOX_MEMORY_MIB * MIB)
        broker_tell(&keeper->broker, "stopped at the limit of %d MiB of memory",
                    SANDBOX_MEMORY_MIB);
    else if (scratch_measure(&keeper->scratch) > SANDBOX_SCRATCH_MIB * MIB - census.unlinked)
        broker_tell(
            &keeper->broker,
            "stopped at the limits of the scratch folder: %d MiB, in few enough files to count",
            SANDBOX_SCRATCH_MIB);
    else
        return true;
    return false;
}

/* Returns once the command has ended, or must. */
static void watch(struct keeper *keeper, const sigset_t *signals) {
    const struct charge *charge = keeper->charge;
    AUTO_CLOSE int owner = open_process(charge->owner);
    AUTO_CLOSE int signalled = signalfd(-1, signals, SFD_NONBLOCK);
    struct pollfd waits[] = {{.fd = owner, .events = POLLIN},
                             {.fd = signalled, .events = POLLIN},
                             {.fd = keeper->broker.listener, .events = POLLIN}};
    const int64_t deadline = clock_elapsed() + charge->timeout + SECOND;
    int64_t counted = clock_elapsed();
    while (reap(keeper) && keeper->status < 0 && getppid() == charge->owner &&
           (charge->timeout == 0 || clock_elapsed() < deadline)) {
        poll(waits, COUNT(waits), CENSUS_INTERVAL);
        struct signalfd_siginfo signal;
        if (read(signalled, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD)
            return;
        if (waits[2].revents & POLLIN)
            broker_answer(&keeper->broker);
        else if (waits[2].revents != 0)
            waits[2].fd = -1;
        if (clock_elapsed() - counted < CENSUS_INTERVAL)
            continue;
        if (!is_within_limits(keeper))
            return;
        counted = clock_elapsed();
    }
}

/* With nobody answering setpgid, no process can leave the group in which it is about to be killed.
 */
static void clear_up(struct keeper *keeper) {
    const int64_t patience = clock_elapsed() + CLEARING_PATIENCE;
    if (keeper->status < 0)
        kill(-keeper->command, SIGKILL);
    while (reap(keeper) && clock_elapsed() < patience) {
        session_kill(getpid());
        poll(NULL, 0, 1);
    }
    scratch_remove(&keeper->scratch);
}

static _Noreturn void keep(struct keeper *keeper, int entered, const sigset_t *signals) {
    struct pollfd waits[] = {{.fd = entered, .events = POLLIN},
                             {.fd = open_process(keeper->command), .events = POLLIN},
                             {.fd = open_process(keeper->charge->owner), .events = POLLIN}};
    /* Not before: until the command has a table of its own, closing ours would close its own. */
    eventfd_t listener = 0;
    poll(waits, COUNT(waits), -1);
    const bool has_entered = eventfd_read(entered, &listener) == 0;
    keeper->broker.listener = (int)listener - LISTENER_BIAS;
    if (!has_entered)
        kill(keeper->command, SIGKILL);
    close_all_but(keeper->scratch.folder, keeper->broker.listener);
    prctl(PR_SET_NAME, "hook-keeper");

    /* Our memory is a copy of the owner's, keys and all. */
    if (identity_assume(&keeper->charge->sandbox->identity) && prctl(PR_SET_DUMPABLE, 0) == 0) {
        scratch_sweep(&keeper->scratch);
        watch(keeper, signals);
    }
    clear_up(keeper);
    _exit(keeper->status >= 0 ? keeper->status : KILLED);
}

static bool enter(const struct keeper *keeper, int entered) {
    const struct charge *charge = keeper->charge;
    int listener;
    if (!confine(charge, &keeper->scratch, &listener))
        return false;
    /* The listener stays behind in the keeper's table, and is closed in ours. */
    if (syscall(SYS_close_range, ~0U, ~0U, UNSHARE_TABLE) != 0 ||
        eventfd_write(entered, (eventfd_t)listener + LISTENER_BIAS) != 0)
        return confine_fail("close_range");
    close_descriptor(&listener);
    if (charge->function != NULL) {
        close_all_but(-1, -1);
        _exit(charge->function(charge->argument));
    }
    return true;
}

bool keeper_make_scratch(const struct identity *identity, struct scratch *scratch) {
    if (!identity_borrow(identity))
        return confine_fail("root cannot change to the user in [probe] here");
    const bool made = scratch_make(scratch);
    identity_put_down(identity);
    return made || confine_fail("no scratch folder can be made in /dev/shm, /tmp or /var/tmp");
}

bool keeper_start(const void *context) {
    const struct charge *charge = context;
    struct keeper keeper = {.charge = charge, .status = -1};
    keeper.broker = (struct broker){.openings = &charge->sandbox->openings,
                                    .scratch = &keeper.scratch,
                                    .writable = &charge->sandbox->writable};

    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    sigdelset(&signals, SIGPIPE);
    AUTO_CLOSE int itself = open_process(getpid());
    const int entered = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (itself < 0 || entered < 0 || prctl(PR_SET_PDEATHSIG, 0) != 0 ||
        prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return confine_fail("a process cannot be watched with pidfd_open");
    close_descriptor(&itself);
    if (!keeper_make_scratch(&charge->sandbox->identity, &keeper.scratch))
        return false;

    /* A fork that shares descriptors, which is how the seccomp listener comes back to us. */
    keeper.command = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
    if (keeper.command == 0)
        return enter(&keeper, entered);
    if (keeper.command > 0)
        keep(&keeper, entered, &signals);
    const int cause = errno;
    scratch_remove(&keeper.scratch);
    errno = cause;
    return false;
}

void keeper_dismiss(pid_t keeper) {
    AUTO_CLOSE int ended = open_process(keeper);
    struct pollfd wait = {.fd = ended, .events = POLLIN};
    const int64_t patience = clock_elapsed() + 2 * CLEARING_PATIENCE;
    kill(keeper, SIGTERM);
    while (ended >= 0 && poll(&wait, 1, CENSUS_INTERVAL) <= 0 && clock_elapsed() < patience)
        continue;

    /* If the keeper was killed, or is stuck, its work falls to us. */
    siginfo_t info = {0};
    waitid(P_PID, (id_t)keeper, &info, WEXITED | WNOHANG | WNOWAIT);
    while (info.si_code != CLD_EXITED && session_kill(keeper) > 0 && clock_elapsed() < patience)
        poll(NULL, 0, 1);
}
