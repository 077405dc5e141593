/*
 * Landlock alone lets through chmod, chown, utimes, extended attributes, renice, prlimit, sockets,
 * locks and more, and each kernel brings new calls. So this lists what is allowed.
 */
#include "sandbox/calls.h"

#include "sandbox/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#ifdef CALLS_ARCHITECTURE

/* clang-format off */
const int calls_allowed[] = {
    /* Using the descriptors that it has. Only pipes, sockets and scratch files are open to write. */
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_pwritev, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_lseek, SYS_close, SYS_close_range,
    SYS_dup, SYS_dup3, SYS_pipe2, SYS_fadvise64, SYS_sendfile, SYS_splice, SYS_tee,
    SYS_copy_file_range, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2, SYS_recvfrom, SYS_recvmsg, SYS_getsockname, SYS_getpeername,
    SYS_getsockopt, SYS_shutdown,
    /* Looking at files. */
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_getdents64, SYS_readlinkat,
    SYS_faccessat, SYS_faccessat2, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr,
    SYS_llistxattr, SYS_flistxattr, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    /* Left to Landlock, which refuses them outside the scratch folder. */
    SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_symlinkat, SYS_linkat,
    /* Its own memory, threads, children and signals. */
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mprotect, SYS_mremap, SYS_madvise, SYS_mincore, SYS_msync,
    SYS_membarrier, SYS_futex, SYS_rseq, SYS_set_tid_address, SYS_set_robust_list, SYS_execve,
    SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_rt_sigaction,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_rt_sigpending, SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall, SYS_sched_yield,
    /* With no capabilities, these can only restate who it is, or lower its own limits. */
    SYS_setuid, SYS_setgid, SYS_setresuid, SYS_setresgid, SYS_capset, SYS_setrlimit,
    /* Time. */
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_times,
    /* Asking about itself and the system. */
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
    SYS_getrlimit, SYS_getrusage, SYS_getpriority, SYS_ioprio_get, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_getattr, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_get_mempolicy, SYS_getcpu, SYS_uname, SYS_sysinfo,
    SYS_getrandom,
#ifdef __x86_64__ /* The older spellings of the same. */
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_dup2, SYS_pipe, SYS_poll,
    SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_fork, SYS_vfork, SYS_alarm, SYS_pause,
    SYS_time, SYS_getpgrp, SYS_arch_prctl, SYS_creat, SYS_mkdir, SYS_mknod, SYS_rmdir, SYS_unlink,
    SYS_rename, SYS_symlink, SYS_link,
#endif
};

#define ALLOW SECCOMP_RET_ALLOW
#define ASK_KEEPER SECCOMP_RET_USER_NOTIF
#define REFUSE(cause) (SECCOMP_RET_ERRNO | (cause))
#define FEIGN REFUSE(0) /* Succeeds, and does nothing. */

#define ALWAYS {{0}}
#define IS(argument, value) {argument, ~0U, value}
#define HAS(argument, bits) {argument, bits, bits}
#define LACKS(argument, bits) {argument, bits, 0}
#define TYPE(type) {1, ~(uint32_t)(SOCK_CLOEXEC | SOCK_NONBLOCK), type}

#define NAMESPACES (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | \
                    CLONE_NEWPID | CLONE_NEWNET)

/* Older Landlock sees neither O_TRUNC on a file opened to read, nor the access mode 3. */
#define OPENING(call, flags) \
    {call, REFUSE(EACCES), 0, {{flags, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC}}}, \
    {call, REFUSE(EACCES), 0, {HAS(flags, O_ACCMODE)}}, \
    {call, ALLOW, 0, ALWAYS}

#define SIGNALLING(call) {call, ALLOW, FEATURE_SCOPED_SIGNALS, ALWAYS}, {call, ASK_KEEPER, 0, ALWAYS}

/* The protocol is named, since SCTP and MPTCP have ways to an address other than connect. */
#define INTERNET(family) \
    {SYS_socket, ALLOW, FEATURE_TCP, {IS(0, family), TYPE(SOCK_STREAM), IS(2, 0)}}, \
    {SYS_socket, ALLOW, FEATURE_TCP, {IS(0, family), TYPE(SOCK_STREAM), IS(2, IPPROTO_TCP)}}, \
    {SYS_socket, ALLOW, FEATURE_DNS, {IS(0, family), TYPE(SOCK_DGRAM), IS(2, 0)}}, \
    {SYS_socket, ALLOW, FEATURE_DNS, {IS(0, family), TYPE(SOCK_DGRAM), IS(2, IPPROTO_UDP)}}, \
    {SYS_socket, ASK_KEEPER, 0, {IS(0, family), TYPE(SOCK_STREAM)}}

enum { SYSLOG_READ_ALL = 3, SYSLOG_SIZE = 10, IOPRIO_OF_PROCESS = 1 };

const struct call_rule call_rules[] = {
    OPENING(SYS_openat, 2),
    {SYS_truncate, REFUSE(EACCES), 0, ALWAYS},
    {SYS_fallocate, REFUSE(EOPNOTSUPP), 0, ALWAYS}, /* It can get round the limit on size. */

    /* The keeper refuses these unless the file lies where the command may write. */
    {SYS_fchmod, ASK_KEEPER, 0, ALWAYS},
    {SYS_fchmodat, ASK_KEEPER, 0, ALWAYS},
    {SYS_fsetxattr, ASK_KEEPER, 0, ALWAYS},
    {SYS_utimensat, ASK_KEEPER, 0, ALWAYS},
#ifdef __x86_64__
    {SYS_chmod, ASK_KEEPER, 0, ALWAYS},
    OPENING(SYS_open, 1),
#endif

    /* No locks or leases: a reader's lock can stall the service that it is looking at. */
    {SYS_flock, ALLOW, FEATURE_WORK, ALWAYS}, /* But a deploy script must exclude its twin. */
    {SYS_flock, ASK_KEEPER, FEATURE_AGENT_CLI, ALWAYS},
    {SYS_fcntl, ASK_KEEPER, FEATURE_AGENT_CLI, {IS(1, F_SETLK)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_DUPFD)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_DUPFD_CLOEXEC)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_GETFD)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_SETFD)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_GETFL)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_SETFL), LACKS(2, O_ASYNC)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_GETLK)}},
    {SYS_fcntl, ALLOW, 0, {IS(1, F_GETPIPE_SZ)}},
    {SYS_ioctl, ALLOW, 0, {IS(1, FIONREAD)}},
    {SYS_ioctl, ALLOW, 0, {IS(1, FIONBIO)}},
    {SYS_ioctl, ALLOW, 0, {IS(1, FIOCLEX)}},
    {SYS_ioctl, ALLOW, 0, {IS(1, FIONCLEX)}},
    {SYS_ioctl, REFUSE(ENOTTY), 0, ALWAYS},
    {SYS_syslog, ALLOW, 0, {IS(0, SYSLOG_READ_ALL)}},
    {SYS_syslog, ALLOW, 0, {IS(0, SYSLOG_SIZE)}},

    /* On itself alone. There is no setsid, so the keeper knows its own by their session. */
    {SYS_prctl, ALLOW, 0, {IS(0, PR_SET_NAME)}},
    {SYS_prctl, ALLOW, 0, {IS(0, PR_GET_NAME)}},
    {SYS_prctl, ALLOW, 0, {IS(0, PR_CAPBSET_READ)}},
    {SYS_prctl, ALLOW, 0, {IS(0, PR_GET_NO_NEW_PRIVS)}},
    /* Carried out, it could clear the signal that ends the command with its keeper. */
    {SYS_prctl, FEIGN, FEATURE_AGENT_CLI, {IS(0, PR_SET_PDEATHSIG)}},
    {SYS_prctl, REFUSE(EINVAL), 0, ALWAYS},
    {SYS_prlimit64, ALLOW, 0, {IS(0, 0)}},
    {SYS_setpriority, ALLOW, 0, {IS(0, PRIO_PROCESS), IS(1, 0)}},
    {SYS_ioprio_set, ALLOW, 0, {IS(0, IOPRIO_OF_PROCESS), IS(1, 0)}},
    {SYS_clone, ALLOW, 0, {LACKS(0, NAMESPACES | CLONE_PARENT)}},
    {SYS_setpgid, ASK_KEEPER, 0, ALWAYS},
    SIGNALLING(SYS_kill),
    SIGNALLING(SYS_tkill),
    SIGNALLING(SYS_tgkill),

    /* One of a pair of datagram sockets could still send to any path. */
    {SYS_socketpair, ALLOW, 0, {IS(0, AF_UNIX), TYPE(SOCK_STREAM)}},
    {SYS_socketpair, ALLOW, 0, {IS(0, AF_UNIX), TYPE(SOCK_SEQPACKET)}},
    {SYS_socket, ALLOW, FEATURE_UNIX, {IS(0, AF_UNIX), TYPE(SOCK_STREAM)}},
    {SYS_socket, ALLOW, FEATURE_NETLINK, {IS(0, AF_NETLINK), IS(2, NETLINK_ROUTE)}},
    {SYS_socket, ALLOW, FEATURE_NETLINK, {IS(0, AF_NETLINK), IS(2, NETLINK_SOCK_DIAG)}},
    INTERNET(AF_INET),
    INTERNET(AF_INET6),
    {SYS_socket, REFUSE(EACCES), 0, ALWAYS},
    {SYS_connect, ASK_KEEPER, 0, ALWAYS},
    {SYS_bind, ASK_KEEPER, 0, ALWAYS},

    /* Sending must not name an address: MSG_FASTOPEN connects, and UDP needs no connection. */
    {SYS_sendto, ALLOW, 0, {LACKS(3, MSG_FASTOPEN), IS(5, 0)}},
    {SYS_sendto, ALLOW, 0, {LACKS(3, MSG_FASTOPEN), IS(5, sizeof(struct sockaddr_nl))}},
    {SYS_sendmsg, ASK_KEEPER, FEATURE_DNS, ALWAYS},
    {SYS_sendmsg, ALLOW, 0, {LACKS(2, MSG_FASTOPEN)}},

    /* Of IP's own options, some choose the route or join a group. */
    {SYS_setsockopt, ALLOW, 0, {IS(1, SOL_SOCKET)}},
    {SYS_setsockopt, ALLOW, 0, {IS(1, IPPROTO_TCP)}},
    {SYS_setsockopt, ALLOW, 0, {IS(1, SOL_NETLINK)}},
    {SYS_setsockopt, ALLOW, 0, {IS(1, IPPROTO_IP), IS(2, IP_TOS)}},
    {SYS_setsockopt, ALLOW, 0, {IS(1, IPPROTO_IP), IS(2, IP_RECVERR)}},
    {SYS_setsockopt, ALLOW, 0, {IS(1, IPPROTO_IPV6), IS(2, IPV6_V6ONLY)}},
    {SYS_setsockopt, ALLOW, 0, {IS(1, IPPROTO_IPV6), IS(2, IPV6_RECVERR)}},
    {SYS_setsockopt, REFUSE(ENOPROTOOPT), 0, ALWAYS},
};
/* clang-format on */

const size_t calls_allowed_count = COUNT(calls_allowed);
const size_t call_rule_count = COUNT(call_rules);

#endif
