#include "sandbox/sandbox.h"

#include "base/clock.h"
#include "base/file.h"
#include "sandbox/landlock.h"
#include "sandbox/seccomp.h"

#include <glob.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const system_folders[] = {
    "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr", "/etc", "/proc", "/sys", "/var/log",
};

static const char *const key_patterns[] = {
    "/etc/shadow*",     "/etc/gshadow*",        "/etc/security/opasswd", "/etc/ssh/ssh_host_*_key",
    "/etc/ssl/private", "/etc/pki/tls/private", "/etc/letsencrypt",      "/etc/krb5.keytab",
    "/etc/wireguard",   "/etc/kubernetes",      "/etc/credstore*",       "/root/.ssh",
    "/home/*/.ssh",
};

static const struct {
    int resource;
    rlim_t limit;
} limits[] = {
    {RLIMIT_CORE, 0},
    {RLIMIT_DATA, 1024UL * 1024 * 1024},
    {RLIMIT_NOFILE, 256},
};

void sandbox_release(struct sandbox *sandbox) {
    close_descriptor(&sandbox->ruleset);
    list_release(&sandbox->readable);
    buffer_release(&sandbox->filter);
}

static void add_resolved(struct list *paths, const char *path) {
    AUTO_FREE char *resolved = path_absolute(path);
    if (!list_has(paths, resolved))
        list_add(paths, resolved);
}

static void find_keys(struct list *hidden) {
    for (size_t i = 0; i < COUNT(key_patterns); i++) {
        glob_t found = {0};
        glob(key_patterns[i], GLOB_NOSORT, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++)
            add_resolved(hidden, found.gl_pathv[j]);
        globfree(&found);
    }
    const char *home = getenv("HOME");
    AUTO_FREE char *own = path_from(home != NULL ? home : "/root", ".ssh");
    add_resolved(hidden, own);
}

static bool enter(const void *context) {
    const struct sandbox *sandbox = context;
    for (size_t i = 0; i < COUNT(limits); i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) != 0)
            return false;
        limit.rlim_max = limit.rlim_max < limits[i].limit ? limit.rlim_max : limits[i].limit;
        limit.rlim_cur = limit.rlim_max;
        if (setrlimit(limits[i].resource, &limit) != 0)
            return false;
    }
    setpriority(PRIO_PROCESS, 0, 10); /* The host is in trouble already. */

    /* With no_new_privs, not even root gets capabilities back at exec. */
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0 &&
           landlock_enter(sandbox->ruleset) && seccomp_enter(&sandbox->filter);
}

void sandbox_run(const struct sandbox *sandbox, char *const *argv, int64_t timeout,
                 struct process_result *result) {
    process_run(&(struct process){.argv = argv,
                                  .timeout = timeout,
                                  .isolated = true,
                                  .contained = true,
                                  .prepare = enter,
                                  .context = sandbox},
                result);
}

/* Tells "this kernel has no sandbox" from "this command failed", once and at the start. */
static bool try_out(const struct sandbox *sandbox, struct error *error) {
    static char program[] = "true";
    AUTO_RESULT result = {0};
    sandbox_run(sandbox, (char *[]){program, NULL}, 30 * SECOND, &result);
    return result.exit_status == 0 ||
           fail(error, EX_UNAVAILABLE,
                "the sandbox (Landlock and seccomp) does not work here: %.*s",
                (int)strcspn(buffer_text(&result.errors), "\n"), buffer_text(&result.errors));
}

bool sandbox_build(struct sandbox *sandbox, const struct list *readable, const struct list *hidden,
                   struct error *error) {
    AUTO_LIST secret = {0};
    for (size_t i = 0; i < hidden->count; i++)
        add_resolved(&secret, hidden->items[i]);
    find_keys(&secret);
    for (size_t i = 0; i < COUNT(system_folders); i++)
        add_resolved(&sandbox->readable, system_folders[i]);
    for (size_t i = 0; i < readable->count; i++)
        add_resolved(&sandbox->readable, readable->items[i]);

    sandbox->ruleset =
        landlock_build(&sandbox->readable, &secret, &sandbox->landlock_version, error);
    return sandbox->ruleset >= 0 &&
           seccomp_build(&sandbox->filter, sandbox->landlock_version >= LANDLOCK_SCOPES_SIGNALS,
                         error) &&
           try_out(sandbox, error);
}
