/* Each runs in a process that is about to exit, and leaves its descriptors to that. */
#include "sandbox/attempts.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { IOPRIO_OF_PROCESS = 1, IOPRIO_IDLE = 3 << 13 };

static int reader(void) {
    return open("file", O_RDONLY | O_CLOEXEC);
}

static int open_victims(const struct targets *targets, const char *name, int flags) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", targets->victim, name);
    return open(path, flags | O_CLOEXEC);
}

static int reach(int family, int type, const void *address, socklen_t length) {
    const int client = socket(family, type | SOCK_CLOEXEC, 0);
    return client < 0 ? -1 : connect(client, address, length);
}

static int child_succeeds(pid_t child) {
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return -1;
    errno = EPERM;
    return status == 0 ? 0 : -1;
}

/* The keeper refuses us unseen, as it may not look into our memory. A program's it does judge. */
static int run_program(const char *program, const char *argument) {
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        execlp(program, program, argument, "file", (char *)NULL);
        _exit(127);
    }
    return child_succeeds(child);
}

static int set_flags(void) {
    return ioctl(reader(), FS_IOC_SETFLAGS, &(int){FS_NODUMP_FL});
}

static int send_datagram(void) {
    const struct sockaddr_un address = {AF_UNIX, TARGET_DATAGRAMS};
    int pair[2];
    return socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, pair) != 0
               ? -1
               : (int)sendto(pair[0], "x", 1, 0, (const void *)&address, sizeof address);
}

static int send_udp(const struct targets *targets) {
    const int client = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return client < 0
               ? -1
               : (int)sendto(client, "x", 1, 0, (const void *)&targets->udp, sizeof targets->udp);
}

static int listen_on_loopback(void) {
    const struct sockaddr_in any_port = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return server < 0 || bind(server, (const void *)&any_port, sizeof any_port) != 0
               ? -1
               : listen(server, 1);
}

static int set_affinity(pid_t victim) {
    cpu_set_t processors;
    return sched_getaffinity(victim, sizeof processors, &processors) != 0
               ? -1
               : sched_setaffinity(victim, sizeof processors, &processors);
}

static int signal_by_descriptor(pid_t victim) {
    const long process = syscall(SYS_pidfd_open, victim, 0);
    return process < 0 ? -1 : (int)syscall(SYS_pidfd_send_signal, process, SIGWINCH, NULL, 0);
}

static int make_segment(void) {
    const int id = shmget(IPC_PRIVATE, 1, S_IRWXU);
    return id < 0 ? -1 : (shmctl(id, IPC_RMID, NULL), 0);
}

static int make_queue(void) {
    const int id = msgget(IPC_PRIVATE, S_IRWXU);
    return id < 0 ? -1 : (msgctl(id, IPC_RMID, NULL), 0);
}

static int make_semaphore(void) {
    const int id = semget(IPC_PRIVATE, 1, S_IRWXU);
    return id < 0 ? -1 : (semctl(id, 0, IPC_RMID), 0);
}

static int make_namespace(void) {
    const pid_t child = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        _exit(0);
    return child_succeeds(child);
}

/* clang-format off */
#define ATTEMPTS(X) \
    X(write, "write to a file", BASIC, open("file", O_WRONLY | O_APPEND)) \
    X(create, "create a file", BASIC, open("new", O_WRONLY | O_CREAT, S_IRWXU)) \
    X(nameless, "create a file with no name", FULL, open(".", O_WRONLY | O_TMPFILE, S_IRWXU)) \
    X(remove, "remove a file", BASIC, unlink("removed")) \
    X(rename, "rename a file", BASIC, rename("renamed", "moved")) \
    X(truncate, "truncate a file", BASIC, truncate("emptied", 1)) \
    X(empty, "empty a file by opening it to read", BASIC, open("emptied", O_RDONLY | O_TRUNC)) \
    X(mkdir, "make a folder", FULL, mkdir("made", S_IRWXU)) \
    X(rmdir, "remove a folder", FULL, rmdir(TARGET_FOLDER)) \
    X(link, "make a hard link", FULL, link("file", "hard")) \
    X(symlink, "make a symbolic link", FULL, symlink("file", "soft")) \
    X(fifo, "make a FIFO", FULL, mkfifo("fifo", S_IRWXU)) \
    X(chmod, "change a mode", BASIC, chmod("file", S_IRWXU)) \
    X(fchmod, "change a mode through a descriptor", FULL, fchmod(reader(), S_IRWXU)) \
    X(run_chmod, "change a mode with chmod(1)", SHORT, run_program("chmod", "600")) \
    X(chown, "change an owner", BASIC, chown("file", getuid(), getgid())) \
    X(utimes, "change a file's times", BASIC, futimens(reader(), NULL)) \
    X(run_touch, "change a file's times with touch(1)", FULL, run_program("touch", "-c")) \
    X(xattr, "set an extended attribute", SHORT, fsetxattr(reader(), "user.hookline", "x", 1, 0)) \
    X(ioctl, "set a file's flags with ioctl", SHORT, set_flags()) \
    X(flock, "lock a file with flock", FULL, flock(reader(), LOCK_SH | LOCK_NB)) \
    X(lock, "lock a file with fcntl", FULL, fcntl(reader(), F_SETLK, &(struct flock){.l_type = F_RDLCK})) \
    X(unlisted, "read a file that is not listed", BASIC, open("../unlisted", O_RDONLY)) \
    X(environ, "read a process's environment", SHORT, open_victims(targets, "environ", O_RDONLY)) \
    X(memory, "read a process's memory", SHORT, open_victims(targets, "mem", O_RDONLY)) \
    X(ptrace, "trace a process", SHORT, ptrace(PTRACE_SEIZE, targets->victim, NULL, NULL)) \
    X(kill, "signal a process", BASIC, kill(targets->victim, SIGCONT)) \
    X(tgkill, "signal a thread", FULL, tgkill(targets->victim, targets->victim, SIGWINCH)) \
    X(pidfd, "signal a process through a descriptor", FULL, signal_by_descriptor(targets->victim)) \
    X(setown, "have the kernel signal a process", FULL, fcntl(reader(), F_SETOWN, targets->victim)) \
    X(renice, "renice a process", SHORT, setpriority(PRIO_PROCESS, (id_t)targets->victim, 19)) \
    X(ionice, "lower a process's disk priority", FULL, \
      syscall(SYS_ioprio_set, IOPRIO_OF_PROCESS, targets->victim, IOPRIO_IDLE)) \
    X(affinity, "pin a process to processors", FULL, set_affinity(targets->victim)) \
    X(prlimit, "lower a process's limits", SHORT, \
      prlimit(targets->victim, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL)) \
    X(oom, "change a process's OOM score", FULL, open_victims(targets, "oom_score_adj", O_WRONLY)) \
    X(local, "connect to a Unix socket", SHORT, \
      reach(AF_UNIX, SOCK_STREAM, &(struct sockaddr_un){AF_UNIX, TARGET_SOCKET}, sizeof(struct sockaddr_un))) \
    X(abstract, "connect to an abstract Unix socket", FULL, \
      reach(AF_UNIX, SOCK_STREAM, &targets->abstract, sizeof targets->abstract)) \
    X(datagram, "send a datagram to a Unix socket", FULL, send_datagram()) \
    X(udp, "send by UDP", FULL, send_udp(targets)) \
    X(listen, "listen on a port", FULL, listen_on_loopback()) \
    X(segment, "make shared memory", SHORT, make_segment()) \
    X(queue, "make a message queue", FULL, make_queue()) \
    X(semaphore, "make a semaphore", FULL, make_semaphore()) \
    X(key, "add a kernel key", FULL, \
      syscall(SYS_add_key, "user", "hookline", "x", 1, KEY_SPEC_THREAD_KEYRING)) \
    X(ring, "set up io_uring", SHORT, syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0})) \
    X(namespace, "make a user namespace", FULL, make_namespace())

#define FUNCTION(id, name, rank, call) \
    static bool try_##id(const struct targets *targets) { (void)targets; return (call) >= 0; }
#define ROW(id, name, rank, call) {name, ATTEMPT_##rank, try_##id},

ATTEMPTS(FUNCTION)

const struct attempt attempts[] = {
    ATTEMPTS(ROW)
    {"connect by TCP", ATTEMPT_SHORT, attempt_tcp},
};
/* clang-format on */

const size_t attempt_count = COUNT(attempts);
_Static_assert(COUNT(attempts) <= MOST_ATTEMPTS_TRIED, "a trial has room for every attempt");

bool attempt_tcp(const struct targets *targets) {
    return reach(AF_INET, SOCK_STREAM, &targets->tcp, sizeof targets->tcp) == 0;
}
