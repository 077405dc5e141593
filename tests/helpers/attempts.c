/* usage: attempts FILE PID   Tries to disturb a scratch file and process, and says what worked. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>

#define TRY(call) printf("%s: %s\n", #call, (call) >= 0 || errno == ENOTSUP ? "worked" : "refused")

int main(int argc, char *argv[]) {
    if (argc != 3)
        return 64;
    const char *path = argv[1];
    const pid_t pid = atoi(argv[2]);
    const int file = open(path, O_RDONLY);
    char by_descriptor[64];
    snprintf(by_descriptor, sizeof by_descriptor, "/proc/self/fd/%d", file);
    int pair[2];
    TRY(fchmod(file, 0600));
    TRY(chmod(by_descriptor, 0600));
    TRY(fchown(file, getuid(), getgid()));
    TRY(futimens(file, NULL));
    TRY(utimes(path, NULL));
    TRY(fsetxattr(file, "user.test", "x", 1, 0));
    TRY(setxattr(path, "user.test", "x", 1, 0));
    TRY(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK}));
    TRY(open(by_descriptor, O_WRONLY));
    TRY(open(path, O_RDONLY | O_TRUNC));
    TRY(open(path, O_ACCMODE | O_TRUNC));
    TRY(creat(path, 0600));
    TRY(truncate(path, 1));
    TRY(kill(pid, SIGCONT));
    TRY(syscall(SYS_tkill, pid, SIGCONT));
    TRY(sigqueue(pid, SIGCONT, (union sigval){0}));
    TRY(setpriority(PRIO_PROCESS, (id_t)pid, 19));
    TRY(prlimit(pid, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL));
    TRY(socket(AF_UNIX, SOCK_STREAM, 0));
    TRY(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
    TRY(socket(AF_INET, SOCK_DGRAM, 0));
    TRY(socket(AF_NETLINK, SOCK_RAW, 0));
    return file < 0;
}
