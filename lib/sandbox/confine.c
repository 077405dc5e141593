#include "sandbox/confine.h"

#include "base/clock.h"
#include "base/file.h"
#include "sandbox/landlock.h"
#include "sandbox/passage.h"
#include "sandbox/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1024, MOST_THREADS = 1024, NICENESS = 10 };

bool confine_fail(const char *step) {
    const int cause = errno;
    char line[256]; /* Not allocated: the limit on memory may be in force. */
    snprintf(line, sizeof line, "%s (%s)\n", step, strerror(cause));
    write_fully(STDERR_FILENO, line, strlen(line));
    errno = cause;
    return false;
}

static bool set_limits(int64_t timeout) {
    struct sysinfo system;
    if (sysinfo(&system) != 0)
        return false;
    const struct {
        int resource;
        rlim_t most;
    } limits[] = {
        {RLIMIT_CORE, 0},
        {RLIMIT_DATA, (rlim_t)SANDBOX_MEMORY_MIB << 20},
        {RLIMIT_FSIZE, (rlim_t)SANDBOX_SCRATCH_MIB << 20},
        {RLIMIT_NOFILE, MOST_DESCRIPTORS},
        /* This counts all of the user's threads, so it only backs up the keeper's own count. */
        {RLIMIT_NPROC, (rlim_t)system.procs + MOST_THREADS},
        {RLIMIT_CPU, timeout > 0 ? (rlim_t)(4 * timeout / SECOND + 4) : RLIM_INFINITY},
    };
    for (size_t i = 0; i < COUNT(limits); i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) != 0)
            return false;
        limit.rlim_max = limit.rlim_max < limits[i].most ? limit.rlim_max : limits[i].most;
        limit.rlim_cur = limit.rlim_max;
        if (setrlimit(limits[i].resource, &limit) != 0)
            return false;
    }
    return true;
}

/* The host is in trouble already: the command is the last to run, and the first to be killed. */
static void give_way(void) {
    setpriority(PRIO_PROCESS, 0, NICENESS);
    AUTO_CLOSE int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    write_fully(score, "1000", 4);
}

/* Opening /dev/stderr opens the pipe anew, which only its owner may do. */
static void hand_over_pipes(const struct identity *identity) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct statfs kind;
        if (fstatfs(descriptor, &kind) == 0 && kind.f_type == PIPEFS_MAGIC &&
            fchown(descriptor, identity->uid, (gid_t)-1) != 0)
            return;
    }
}

static bool set_environment(const struct sandbox *sandbox, const struct scratch *scratch) {
    bool set = clearenv() == 0;
    for (size_t i = 0; set && i < sandbox->environment.count; i++)
        set = putenv(sandbox->environment.items[i]) == 0;
    return set && setenv("HOME", scratch->path, true) == 0 &&
           setenv("TMPDIR", scratch->path, true) == 0;
}

bool confine(const struct charge *charge, const struct scratch *scratch, int *listener) {
    const struct sandbox *sandbox = charge->sandbox;
    const pid_t keeper = getppid();
    sigset_t none;
    sigemptyset(&none);
    give_way();
    if (sandbox->identity.switched) {
        hand_over_pipes(&sandbox->identity);
        passage_clear(sandbox, charge->argv);
    }
    if (setpgid(0, 0) != 0 || sigprocmask(SIG_SETMASK, &none, NULL) != 0 ||
        !set_environment(sandbox, scratch))
        return confine_fail("the process cannot be set up");
    if (!identity_assume(&sandbox->identity))
        return confine_fail("privileges cannot be given up");
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != keeper)
        return confine_fail("the keeper has gone");
    if (!landlock_lend(sandbox, scratch->folder, true) || !landlock_enter(sandbox->ruleset))
        return confine_fail("Landlock cannot be entered");
    if (!set_limits(charge->timeout))
        return confine_fail("resource limits cannot be set");
    return seccomp_enter(&sandbox->filter, listener) ||
           confine_fail("seccomp is not available: it needs a kernel with CONFIG_SECCOMP_FILTER");
}
