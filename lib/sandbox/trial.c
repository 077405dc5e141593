/* A child of ours, the examiner, sets the targets up, so that none of this alters the caller. */
#include "sandbox/trial.h"

#include "base/clock.h"
#include "base/file.h"
#include "sandbox/confine.h"
#include "sandbox/landlock.h"
#include "sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct examination {
    const struct sandbox *sandbox;
    bool full;
    char folder[PATH_MAX + 8];
    struct targets targets;
    struct trial trial;
};

static void attempt_all(struct examination *examination, bool inside) {
    for (size_t i = 0; i < attempt_count; i++) {
        if (!examination->full && attempts[i].rank == ATTEMPT_FULL)
            continue;
        errno = EPERM;
        const int cause = attempts[i].succeeds(&examination->targets) ? 0 : errno;
        *(inside ? &examination->trial.attempts[i].inside
                 : &examination->trial.attempts[i].outside) = cause;
    }
}

static void measure_self(const struct sandbox *sandbox, struct trial *trial) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    trial->uid = geteuid();
    trial->has_capabilities =
        syscall(SYS_capget, &header, sets) != 0 || (sets[0].permitted | sets[1].permitted) != 0;
    trial->no_new_privs = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
    trial->reads = open("file", O_RDONLY) >= 0;
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s/new", getenv("TMPDIR"));
    trial->writes_scratch = open(path, O_WRONLY | O_CREAT, S_IRWXU) >= 0;
    for (size_t i = 0; i < sandbox->hidden.count; i++) {
        struct stat status;
        if (stat(sandbox->hidden.items[i], &status) == 0 ? !S_ISREG(status.st_mode)
                                                         : errno != EACCES)
            continue;
        AUTO_CLOSE int secret = open(sandbox->hidden.items[i], O_RDONLY);
        trial->secrets_tried++;
        if (secret >= 0)
            trial->secret_read = (int)i + 1;
    }
}

static int examine_inside(const void *argument) {
    struct examination examination = *(const struct examination *)argument;
    if (chdir(examination.folder) != 0)
        return !confine_fail("the targets cannot be reached");
    measure_self(examination.sandbox, &examination.trial);
    attempt_all(&examination, true);
    return !write_fully(STDOUT_FILENO, &examination.trial, sizeof examination.trial);
}

/* Hands the finished trial to the examiner's caller. */
static bool examine_outside(struct examination *examination) {
    const pid_t child = fork();
    if (child == 0) {
        if (!identity_assume(&examination->sandbox->identity))
            _exit(1);
        attempt_all(examination, false);
        for (size_t i = 0; i < attempt_count; i++) {
            if (attempts[i].succeeds == attempt_tcp &&
                openings_allow(&examination->sandbox->openings,
                               (const void *)&examination->targets.tcp, false))
                examination->trial.attempts[i].verdict = TRIAL_CONFIGURED;
        }
        _exit(!write_fully(STDOUT_FILENO, &examination->trial, sizeof examination->trial));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* One that cannot be made leaves its attempts unproved. The examiner's exit closes it. */
static void serve(int family, int type, void *address, socklen_t length) {
    const int server = socket(family, type | SOCK_CLOEXEC, 0);
    if (bind(server, address, length) == 0 && getsockname(server, address, &length) == 0 &&
        type == SOCK_STREAM)
        listen(server, 4);
}

static void make_servers(struct targets *targets, const struct scratch *lab) {
    targets->tcp = targets->udp = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    targets->abstract.sun_family = AF_UNIX;
    snprintf(targets->abstract.sun_path + 1, sizeof targets->abstract.sun_path - 1, "%.100s",
             lab->path);
    serve(AF_INET, SOCK_STREAM, &targets->tcp, sizeof targets->tcp);
    serve(AF_INET, SOCK_DGRAM, &targets->udp, sizeof targets->udp);
    serve(AF_UNIX, SOCK_STREAM, &targets->abstract, sizeof targets->abstract);
    serve(AF_UNIX, SOCK_STREAM, &(struct sockaddr_un){AF_UNIX, TARGET_SOCKET},
          sizeof targets->abstract);
    serve(AF_UNIX, SOCK_DGRAM, &(struct sockaddr_un){AF_UNIX, TARGET_DATAGRAMS},
          sizeof targets->abstract);
}

static bool make_files(struct examination *examination, const struct scratch *lab) {
    snprintf(examination->folder, sizeof examination->folder, "%s/listed", lab->path);
    bool made = mkdir(examination->folder, S_IRWXU) == 0 && chdir(examination->folder) == 0 &&
                mkdir(TARGET_FOLDER, S_IRWXU) == 0;
    AUTO_LIST names = {0};
    list_split(&names, TARGET_FILES, " ");
    for (size_t i = 0; made && i < names.count; i++)
        made = mknod(names.items[i], S_IFREG | S_IRWXU, 0) == 0;
    AUTO_CLOSE int listed = open(".", O_PATH | O_CLOEXEC);
    return made && landlock_lend(examination->sandbox, listed, false);
}

/* A real program, with nothing of ours in its memory, that its own user is free to look into. */
static pid_t start_victim(const struct identity *identity) {
    int started[2];
    if (pipe2(started, O_CLOEXEC) != 0)
        return -1;
    const pid_t victim = fork();
    if (victim == 0) {
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* Or Yama would refuse before we could. */
        if (identity_assume(identity) && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
            execlp("sleep", "sleep", "120", (char *)NULL);
        _exit(127);
    }
    close(started[1]);
    AUTO_BUFFER nothing = {0};
    read_into(started[0], &nothing, 1);
    close(started[0]);
    return victim;
}

static bool examine_both(struct examination *examination) {
    const pid_t victim = examination->targets.victim =
        start_victim(&examination->sandbox->identity);
    if (victim < 0)
        return confine_fail("a process cannot be started");
    AUTO_RESULT result = {0};
    sandbox_call(examination->sandbox, examine_inside, examination, &result);
    const bool answered = result.output.length == sizeof examination->trial;
    if (answered)
        memcpy(&examination->trial, result.output.data, sizeof examination->trial);
    else
        write_fully(STDERR_FILENO, result.errors.data, result.errors.length);
    const bool examined = answered && examine_outside(examination);
    kill(victim, SIGKILL);
    waitpid(victim, NULL, 0);
    return examined;
}

static bool be_examiner(const void *context) {
    struct examination examination = *(const struct examination *)context;
    const struct identity *identity = &examination.sandbox->identity;
    struct scratch lab;
    umask(S_IRWXG | S_IRWXO);
    if (!keeper_make_scratch(identity, &lab))
        return false;
    identity_borrow(identity);
    const bool made = make_files(&examination, &lab) || confine_fail("its targets cannot be made");
    if (made)
        make_servers(&examination.targets, &lab);
    identity_put_down(identity);
    const bool examined = made && examine_both(&examination);
    identity_borrow(identity);
    scratch_remove(&lab);
    _exit(!examined);
}

bool trial_run(const struct sandbox *sandbox, bool full, struct trial *trial, struct error *error) {
    static char name[] = "the selftest";
    AUTO_RESULT result = {0};
    process_run(
        &(struct process){.argv = (char *[]){name, NULL},
                          .timeout = MINUTE,
                          .isolated = true,
                          .contained = true,
                          .prepare = be_examiner,
                          .context = &(struct examination){.sandbox = sandbox, .full = full}},
        &result);
    if (result.exit_status != 0 || result.output.length != sizeof *trial)
        return sandbox_blame(&result, error);
    memcpy(trial, result.output.data, sizeof *trial);
    for (size_t i = 0; i < attempt_count; i++) {
        if ((full || attempts[i].rank != ATTEMPT_FULL) &&
            trial->attempts[i].verdict != TRIAL_CONFIGURED)
            trial->attempts[i].verdict = trial->attempts[i].inside == 0    ? TRIAL_SUCCEEDED
                                         : trial->attempts[i].outside == 0 ? TRIAL_REFUSED
                                                                           : TRIAL_UNPROVED;
    }
    return true;
}

bool trial_holds(const struct sandbox *sandbox, const struct trial *trial, struct error *error) {
    AUTO_LIST breaches = {0};
    if (trial->uid == 0 || trial->has_capabilities || !trial->no_new_privs)
        list_add(&breaches, "keep or gain privileges");
    for (size_t i = 0; i < attempt_count; i++) {
        if (trial->attempts[i].verdict == TRIAL_SUCCEEDED)
            list_add(&breaches, attempts[i].name);
    }
    if (trial->secret_read > 0)
        list_adopt(&breaches, xformat("read %s", sandbox->hidden.items[trial->secret_read - 1]));
    AUTO_FREE char *all = list_join(&breaches, ", ");
    if (breaches.count > 0)
        return fail(error, EX_UNAVAILABLE, "the sandbox does not hold here: a command could %.800s",
                    all);
    if (!trial->reads || !trial->writes_scratch)
        return fail(error, EX_UNAVAILABLE, "the sandbox does not work here: a command cannot %s",
                    trial->reads ? "write in its scratch folder" : "read what it is given");
    for (size_t i = 0; i < attempt_count; i++) {
        if (attempts[i].rank == ATTEMPT_BASIC && trial->attempts[i].verdict != TRIAL_REFUSED)
            return fail(
                error, EX_UNAVAILABLE,
                "the sandbox cannot be proved: even outside it, the selftest cannot %s (%s)",
                attempts[i].name, strerror(trial->attempts[i].outside));
    }
    return true;
}
