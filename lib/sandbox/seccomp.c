/*
 * Landlock alone lets through chmod, chown, utimes, extended attributes, renice, prlimit, sockets,
 * locks and more, and each kernel brings new calls. So this lists what is allowed.
 */
#include "sandbox/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#ifdef ARCHITECTURE

/* Calls from this number on are new enough that a libc falls back when told they do not exist. */
enum { FIRST_NEW_CALL = 424 };

/* clang-format off */
static const int allowed[] = {
    /* Reading, and writing to the pipes that it was given. */
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_lseek, SYS_close,
    SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fadvise64, SYS_sendfile, SYS_splice,
    SYS_copy_file_range, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2,
    /* Looking at files. */
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_getdents64, SYS_readlinkat,
    SYS_faccessat, SYS_faccessat2, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr,
    SYS_llistxattr, SYS_flistxattr, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    /* Left to Landlock, which refuses them all. */
    SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_symlinkat, SYS_linkat,
    /* Its own memory, threads, children and signals. */
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mprotect, SYS_mremap, SYS_madvise, SYS_futex, SYS_rseq,
    SYS_set_tid_address, SYS_set_robust_list, SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4,
    SYS_waitid, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_sched_yield,
    /* Time. */
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete, SYS_times,
    /* Asking about itself and the system. */
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
    SYS_getrlimit, SYS_getrusage, SYS_getpriority, SYS_sched_getaffinity, SYS_uname, SYS_sysinfo,
    SYS_getrandom,
#ifdef __x86_64__ /* The older spellings of the same. */
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_dup2, SYS_pipe, SYS_poll,
    SYS_select, SYS_epoll_wait, SYS_fork, SYS_vfork, SYS_alarm, SYS_pause, SYS_time, SYS_getpgrp,
    SYS_arch_prctl, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_symlink, SYS_link,
#endif
};
/* clang-format on */

static const int signalling[] = {SYS_kill, SYS_tkill, SYS_tgkill};

#define NAMESPACES                                                                                 \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |  \
     CLONE_NEWNET)
#define OPENINGS                                                                                   \
    5, {                                                                                           \
        O_RDONLY, O_WRONLY, O_RDWR, O_WRONLY | O_TRUNC, O_RDWR | O_TRUNC                           \
    }

/* Calls that are allowed only when one argument, under a mask, is among some values. */
static const struct {
    int call;
    unsigned argument;
    uint32_t mask;
    int refusal;
    size_t count;
    uint32_t values[8];
} narrowed[] = {
    /* O_TRUNC empties a file even when it is opened to read, which older Landlock does not see. */
    {SYS_openat, 2, O_ACCMODE | O_TRUNC, EACCES, OPENINGS},
#ifdef __x86_64__
    {SYS_open, 1, O_ACCMODE | O_TRUNC, EACCES, OPENINGS},
#endif
    /* No locks or leases: a reader's lock can stall the service that it is looking at. */
    {SYS_fcntl,
     1,
     ~0U,
     EPERM,
     7,
     {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK}},
    {SYS_ioctl, 1, ~0U, ENOTTY, 4, {FIONREAD, FIONBIO, FIOCLEX, FIONCLEX}},
    {SYS_prctl, 0, ~0U, EINVAL, 3, {PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ}},
    {SYS_prlimit64, 0, ~0U, EPERM, 1, {0}}, /* Its own limits alone. */
    {SYS_clone, 0, NAMESPACES | CLONE_PARENT, EPERM, 1, {0}},
};

static void add(struct buffer *filter, uint16_t code, uint32_t operand, size_t if_true,
                size_t if_false) {
    const struct sock_filter instruction = {code, (uint8_t)if_true, (uint8_t)if_false, operand};
    buffer_add(filter, &instruction, sizeof instruction);
}

static void load(struct buffer *filter, size_t offset) {
    add(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void answer(struct buffer *filter, uint32_t action) {
    add(filter, BPF_RET | BPF_K, action, 0, 0);
}

static void allow_if(struct buffer *filter, uint32_t value) {
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
    answer(filter, SECCOMP_RET_ALLOW);
}

bool seccomp_build(struct buffer *filter, bool allow_signals, struct error *error) {
    (void)error;
    load(filter, offsetof(struct seccomp_data, arch));
    add(filter, BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0);
    answer(filter, SECCOMP_RET_KILL_PROCESS);

    load(filter, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < COUNT(allowed); i++)
        allow_if(filter, (uint32_t)allowed[i]);
    for (size_t i = 0; allow_signals && i < COUNT(signalling); i++)
        allow_if(filter, (uint32_t)signalling[i]);
    for (size_t i = 0; i < COUNT(narrowed); i++) {
        add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)narrowed[i].call, 0,
            3 + 2 * narrowed[i].count);
        load(filter, offsetof(struct seccomp_data, args) + narrowed[i].argument * sizeof(uint64_t));
        add(filter, BPF_ALU | BPF_AND | BPF_K, narrowed[i].mask, 0, 0);
        for (size_t j = 0; j < narrowed[i].count; j++)
            allow_if(filter, narrowed[i].values[j]);
        answer(filter, SECCOMP_RET_ERRNO | (uint32_t)narrowed[i].refusal);
    }
    add(filter, BPF_JMP | BPF_JGE | BPF_K, FIRST_NEW_CALL, 0, 1);
    answer(filter, SECCOMP_RET_ERRNO | ENOSYS);
    answer(filter, SECCOMP_RET_ERRNO | EPERM);
    return true;
}

#else

bool seccomp_build(struct buffer *filter, bool allow_signals, struct error *error) {
    (void)filter;
    (void)allow_signals;
    return fail(error, EX_UNAVAILABLE,
                "the sandbox knows the system calls of x86-64 and arm64 only");
}

#endif

bool seccomp_enter(const struct buffer *filter) {
    const struct sock_fprog program = {
        .len = (unsigned short)(filter->length / sizeof(struct sock_filter)),
        .filter = (struct sock_filter *)(void *)filter->data};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}
