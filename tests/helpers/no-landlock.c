/*
 * usage: [LACKING=FEATURE] no-landlock COMMAND ...
 * Runs a command as if the kernel had no Landlock, or lacked another of the features below.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* With an errno of 0 the call claims to succeed, and does nothing. */
static const struct {
    const char *name;
    unsigned call;
    unsigned cause;
} features[] = {
    {"landlock", SYS_landlock_create_ruleset, ENOSYS},
    {"honest-landlock", SYS_landlock_restrict_self, 0},
    {"seccomp", SYS_seccomp, ENOSYS},
    {"honest-seccomp", SYS_seccomp, 0},
    {"mounts", SYS_unshare, EPERM},
    {"mapped-mounts", SYS_mount_setattr, EINVAL},
};

int main(int argc, char *argv[]) {
    const char *name = getenv("LACKING") != NULL ? getenv("LACKING") : "landlock";
    for (size_t i = 0; i < sizeof features / sizeof features[0]; i++) {
        struct sock_filter filter[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, features[i].call, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | features[i].cause),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
        if (argc > 1 && strcmp(name, features[i].name) == 0 &&
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
            execvp(argv[1], argv + 1);
    }
    return 126;
}
