/*
 * Between starting a pipeline and its feed taking the run lock lie some milliseconds, in which each
 * request of a storm would start another. The file "starting" names the process that is on its way.
 */
#include "ledger/wake.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/words.h"
#include "ledger/cursor.h"
#include "ledger/handle.h"
#include "ledger/lock.h"
#include "ledger/state.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_START (5 * SECOND)

enum { LOG_LIMIT = 4 * 1024 * 1024 };

struct starting {
    int64_t pid;
    int64_t since;
};

static bool is_on_its_way(int file) {
    struct starting starting;
    if (pread(file, &starting, sizeof starting, 0) != sizeof starting || starting.pid <= 0)
        return false;
    const int64_t age = clock_elapsed() - starting.since;
    return age >= 0 && age < LONGEST_START && kill((pid_t)starting.pid, 0) == 0;
}

static void note_starting(int file, pid_t pid) {
    const struct starting starting = {.pid = pid, .since = clock_elapsed()};
    if (pwrite(file, &starting, sizeof starting, 0) < 0)
        errno = 0; /* Without the note, at worst a second pipeline starts. */
}

void wake_arrived(struct ledger *ledger) {
    struct error ignored;
    AUTO_CLOSE int file = state_open(ledger->folder, STATE_STARTING, O_RDWR, &ignored);
    if (file >= 0)
        note_starting(file, 0);
}

/* With no channel configured, cards go to stderr, so it has to be somewhere that can be read. */
static int open_log(const char *folder, struct error *error) {
    AUTO_FREE char *path = path_from(folder, STATE_LOG);
    AUTO_FREE char *older = xformat("%s.1", path);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LOG_LIMIT)
        rename(path, older);
    return state_open(folder, STATE_LOG, O_WRONLY | O_APPEND, error);
}

/* inetd gives no useful $PATH, so a bare name is first looked for beside this program. */
static char *find_program(const char *name, const struct config *config) {
    if (strchr(name, '/') != NULL)
        return path_from(config->folder, name);
    AUTO_FREE char *sibling = path_beside_program(name);
    return xstrdup(access(sibling, X_OK) == 0 ? sibling : name);
}

static void prepare_environment(const struct config *config, struct list *environment) {
    list_adopt(environment, xformat("HOOK_CONFIG=%s", config->path));
    list_adopt(environment, xformat("HOOK_STATE=%s", config->state));
    bool has_path = false;
    for (char **variable = environ; *variable != NULL; variable++) {
        has_path = has_path || text_starts(*variable, "PATH=");
        if (!text_starts(*variable, "HOOK_CONFIG=") && !text_starts(*variable, "HOOK_STATE=") &&
            !text_starts(*variable, "LISTEN_"))
            list_add(environment, *variable);
    }
    if (!has_path)
        list_add(environment, "PATH=" PROCESS_PATH);
}

struct launch {
    char *program;
    struct list argv;
    struct list environment;
    int starting;
    int log;
    int failure; /* A pipe that closes at exec, or else carries errno. */
};

/* Forks twice, so that the pipeline is nobody's child. Allocates nothing: we may have threads. */
static _Noreturn void detach(const struct launch *launch) {
    const pid_t pid = setsid() >= 0 ? fork() : -1;
    if (pid > 0)
        _exit(EX_OK);
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (pid == 0 && null >= 0 && dup2(null, STDIN_FILENO) >= 0 && dup2(null, STDOUT_FILENO) >= 0 &&
        dup2(launch->log >= 0 ? launch->log : null, STDERR_FILENO) >= 0 && chdir("/") == 0) {
        note_starting(launch->starting, getpid());
        process_reset();
        environ = launch->environment.items;
        execvp(launch->program, launch->argv.items);
    }
    const int cause = errno;
    note_starting(launch->starting, 0);
    write_fully(launch->failure, &cause, sizeof cause);
    _exit(EX_OSERR);
}

static bool launch_detached(struct launch *launch, struct error *error) {
    int ends[2] = {-1, -1};
    const bool piped = pipe2(ends, O_CLOEXEC) == 0;
    launch->failure = ends[1];
    const pid_t child = piped ? fork() : -1;
    if (child == 0)
        detach(launch);
    int cause = child < 0 ? errno : 0;
    close_descriptor(&ends[1]);
    while (child > 0 && read(ends[0], &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    close_descriptor(&ends[0]);
    return cause == 0 ||
           fail(error, EX_OSERR, "cannot start %s: %s", launch->program, strerror(cause));
}

static bool start(const struct config *config, const char *command, int starting,
                  struct error *error) {
    AUTO_LIST argv = {0};
    AUTO_LIST environment = {0};
    if (!words_split(command, "", &argv, error))
        return false;
    prepare_environment(config, &environment);
    AUTO_FREE char *program = find_program(argv.items[0], config);
    AUTO_CLOSE int log = open_log(config->state, error);
    struct launch launch = {.program = program,
                            .argv = argv,
                            .environment = environment,
                            .starting = starting,
                            .log = log};
    return launch_detached(&launch, error);
}

bool wake_pipeline(struct ledger *ledger, const struct config *config, struct error *error) {
    const char *command = config_text(config_find(config, "recv", ""), "start", "hook-run");
    if (text_is(command, "none"))
        return true;
    if (ledger_locks(ledger, error) < 0)
        return false;
    if (claim_is_taken(ledger->locks, FEED_CLAIM, RUN_CURSOR))
        return true;
    AUTO_CLOSE int starting = state_open(ledger->folder, STATE_STARTING, O_RDWR, error);
    if (starting < 0)
        return false;
    while (flock(starting, LOCK_EX) != 0 && errno == EINTR)
        continue;
    const bool woken = is_on_its_way(starting) ||
                       claim_is_taken(ledger->locks, FEED_CLAIM, RUN_CURSOR) ||
                       start(config, command, starting, error);
    flock(starting, LOCK_UN);
    return woken;
}

void wake_after_verb(struct ledger *ledger, const struct config *config) {
    struct stat folder;
    struct error error;
    if (stat(config->state, &folder) == 0 && folder.st_uid == geteuid() &&
        !wake_pipeline(ledger, config, &error))
        complain("%s", error.message);
}
