#include "sandbox/resident.h"

#include "base/file.h"
#include "sandbox/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_COMPLAINTS = 8 * 1024, PIPES = 3 };

/* Allocates nothing, since the limit on memory is in force by now. */
static _Noreturn void give_up(const char *verb, const char *what) {
    const int cause = errno;
    char message[512];
    snprintf(message, sizeof message, "cannot %s %.400s: %s\n", verb, what, strerror(cause));
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(cause == ENOENT ? 127 : 126);
}

static _Noreturn void become(const struct charge *charge, const char *folder,
                             const int ends[PIPES]) {
    bool ready = setsid() >= 0 && chdir("/") == 0;
    for (int i = 0; i < PIPES; i++)
        ready = ready && dup2(ends[i], i) >= 0;
    process_reset();
    if (ready && keeper_start(charge)) {
        const char *start = folder != NULL ? folder : getenv("HOME");
        if (start == NULL || chdir(start) != 0)
            give_up("enter", "its folder");
        execvp(charge->argv[0], charge->argv);
        give_up("run", charge->argv[0]);
    }
    _exit(errno == ENOENT ? 127 : 126);
}

bool resident_start(struct resident *resident, const struct sandbox *sandbox, char *const *argv,
                    const char *folder, struct error *error) {
    int *const ours[PIPES] = {&resident->input, &resident->output, &resident->errors};
    int theirs[PIPES] = {-1, -1, -1};
    bool ready = true;
    for (int i = 0, ends[2]; i < PIPES && (ready = pipe2(ends, O_CLOEXEC) == 0); i++) {
        *ours[i] = ends[i == STDIN_FILENO];
        theirs[i] = ends[i != STDIN_FILENO];
        fcntl(*ours[i], F_SETFL, O_NONBLOCK);
    }
    const struct charge charge = {.sandbox = sandbox, .owner = getpid(), .argv = argv};
    const pid_t child = ready ? fork() : -1;
    if (child == 0)
        become(&charge, folder, theirs);
    for (int i = 0; i < PIPES; i++)
        close_descriptor(&theirs[i]);
    resident->keeper = child > 0 ? child : 0;
    return child > 0 || fail(error, EX_OSERR, "cannot run %s: %s", argv[0], strerror(errno));
}

static bool is_passing(void) {
    return errno == EAGAIN || errno == EINTR;
}

void resident_feed(struct resident *resident, struct buffer *unsent) {
    if (unsent->length == 0)
        return;
    const ssize_t sent = write(resident->input, unsent->data, unsent->length);
    if (sent < 0 && is_passing())
        return;
    buffer_drop(unsent, sent >= 0 ? (size_t)sent : unsent->length);
    if (sent < 0)
        close_descriptor(&resident->input);
}

/* Whole lines are dropped, so that no half of a secret is left to escape redaction. */
static void hear_complaints(struct resident *resident) {
    struct buffer *kept = &resident->complaints;
    read_ready(&resident->errors, kept);
    if (kept->length <= KEPT_COMPLAINTS)
        return;
    const char *end = memchr(kept->data + kept->length - KEPT_COMPLAINTS, '\n', KEPT_COMPLAINTS);
    buffer_drop(kept, end != NULL ? (size_t)(end - kept->data) + 1 : kept->length);
}

size_t resident_read(struct resident *resident, struct buffer *output) {
    hear_complaints(resident);
    return read_ready(&resident->output, output);
}

int resident_stop(struct resident *resident, int64_t grace) {
    int status = SIGKILL;
    close_descriptor(&resident->input);
    if (resident->keeper > 0) {
        AUTO_CLOSE int ended = (int)syscall(SYS_pidfd_open, resident->keeper, 0);
        poll(&(struct pollfd){.fd = ended, .events = POLLIN}, 1, (int)grace);
        keeper_dismiss(resident->keeper);
        kill(resident->keeper, SIGKILL);
        waitpid(resident->keeper, &status, WNOHANG);
    }
    hear_complaints(resident);
    close_descriptor(&resident->output);
    close_descriptor(&resident->errors);
    resident->keeper = 0;
    return process_exit_status(status);
}

void resident_release(struct resident *resident) {
    resident_stop(resident, 0);
    buffer_release(&resident->complaints);
}
