/* "hook-probe exec": a command in the sandbox, as a part of a pipeline. */
#include "probe/reach.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024, COMPLAINTS_KEPT = 16 * 1024 };

/* The start of what it wrote on stderr, to advise on. */
static struct buffer complaints;

/* A terminal gets whole lines, so that no character is cut in two, and nothing that it could obey.
 */
static void pass_on(int descriptor, struct buffer *printed, bool last) {
    size_t length = printed->length;
    const bool terminal = length > 0 && isatty(descriptor);
    while (terminal && !last && printed->length < CHUNK && length > 0 &&
           printed->data[length - 1] != '\n')
        length--;
    if (length == 0)
        return;
    if (descriptor == STDERR_FILENO && complaints.length < COMPLAINTS_KEPT)
        buffer_add(&complaints, printed->data, length);
    AUTO_BUFFER visible = {0};
    for (size_t at = 0; terminal && at < length;
         at += strnlen(printed->data + at, length - at) + 1) {
        AUTO_FREE char *part =
            xstrndup(printed->data + at, strnlen(printed->data + at, length - at));
        text_add_indented(&visible, "", part);
    }
    write_fully(descriptor, terminal ? visible.data : printed->data,
                terminal ? visible.length : length);
    buffer_drop(printed, length);
}

static _Noreturn void copy_input(int to) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    AUTO_BUFFER bytes = {0};
    while (read_into(STDIN_FILENO, &bytes, CHUNK) > 0 && write_fully(to, bytes.data, bytes.length))
        buffer_cut(&bytes, 0);
    _exit(0);
}

/*
 * Our own stdin will do if it is only an input, and then nothing is taken that the command did not
 * ask for. Through a socket or a terminal the command could write, so those are kept from it.
 */
static int open_input(pid_t *copier) {
    struct stat status;
    const int mode = fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE;
    if (mode == O_RDONLY && fstat(STDIN_FILENO, &status) == 0 && !S_ISDIR(status.st_mode))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (isatty(STDIN_FILENO))
        return open(tcgetpgrp(STDIN_FILENO) == getpgrp() ? "/dev/tty" : "/dev/null",
                    O_RDONLY | O_CLOEXEC);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    *copier = fork();
    if (*copier == 0)
        copy_input(ends[1]);
    close(ends[1]);
    return ends[0];
}

bool reach_exec(const struct config *config, char *const *argv, struct error *error) {
    AUTO_SANDBOX sandbox = SANDBOX_NONE;
    if (!reach_plan_sandbox(&sandbox, config, error))
        return false;
    pid_t copier = -1;
    AUTO_CLOSE int input = open_input(&copier);
    const struct process command = {.argv = argv,
                                    .timeout = reach_command_timeout(config),
                                    .input_from = &input,
                                    .pass_on = pass_on};
    AUTO_RESULT result = {0};
    sandbox_run_process(&sandbox, &command, &result);
    if (copier > 0 && kill(copier, SIGKILL) == 0)
        waitpid(copier, NULL, 0);
    AUTO_FREE char *errors = buffer_detach(&complaints);
    if (!result.started && !sandbox_try(&sandbox, error))
        return false;
    pass_on(STDERR_FILENO, &result.errors, true);
    if (result.timed_out)
        return fail(error, result.exit_status,
                    "stopped after %s; [probe] command-timeout sets that",
                    duration_format(command.timeout).text);
    if (result.exit_status == 0)
        return true;
    /* The keeper's advice has been printed already. */
    AUTO_FREE char *advice =
        strstr(errors, KEEPER_SAYS) == NULL ? reach_advice(&sandbox, errors) : NULL;
    return fail(error, result.exit_status, "%s", advice != NULL ? advice : "");
}
