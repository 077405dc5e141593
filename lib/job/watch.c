#include "job/watch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "job/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAIL_BYTES = 2000, STREAMS = 2, LAST_READS = 32 };

static volatile sig_atomic_t child_id;

static void hand_on(int number) {
    if (child_id > 0)
        kill(child_id, number);
}

static void catch_signals(pid_t child) {
    static const int handed_on[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    child_id = child;
    for (size_t i = 0; i < COUNT(handed_on); i++)
        sigaction(handed_on[i], &(struct sigaction){.sa_handler = hand_on}, NULL);
    signal(SIGPIPE, SIG_IGN);
}

/* Returns whether there may be more at once. If our reader has left, the command's has too. */
static bool copy_some(int *from, int to, struct buffer *tail) {
    char bytes[65536];
    const ssize_t got = *from >= 0 ? read(*from, bytes, sizeof bytes) : 0;
    if (got > 0) {
        buffer_add(tail, bytes, (size_t)got);
        buffer_drop(tail, tail->length > TAIL_BYTES ? tail->length - TAIL_BYTES : 0);
    }
    if (got > 0 ? !write_fully(to, bytes, (size_t)got) && errno == EPIPE
                : got == 0 || (errno != EAGAIN && errno != EINTR))
        close_descriptor(from);
    return got > 0;
}

static int relay_until_exit(pid_t child, int pipes[STREAMS][2], struct buffer *tail) {
    AUTO_CLOSE int ended = (int)syscall(SYS_pidfd_open, child, 0);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        struct pollfd waits[] = {
            {pipes[0][0], POLLIN, 0}, {pipes[1][0], POLLIN, 0}, {ended, POLLIN, 0}};
        poll(waits, COUNT(waits), ended >= 0 ? -1 : 20);
        for (int i = 0; i < STREAMS; i++)
            copy_some(&pipes[i][0], STDOUT_FILENO + i, tail);
    }
    child_id = 0;
    for (int i = 0; i < STREAMS; i++) {
        for (int reads = 0; reads < LAST_READS && copy_some(&pipes[i][0], STDOUT_FILENO + i, tail);
             reads++)
            continue;
        close_descriptor(&pipes[i][0]);
    }
    return process_exit_status(status);
}

void watch_command(char *const *argv, struct watched *watched) {
    const int64_t start = clock_elapsed();
    int pipes[STREAMS][2];
    bool ready = true;
    for (int i = 0; i < STREAMS && ready; i++)
        ready = pipe2(pipes[i], O_CLOEXEC) == 0 && fcntl(pipes[i][0], F_SETFL, O_NONBLOCK) == 0;
    const pid_t child = ready ? fork() : -1;
    if (child < 0) /* Better unwatched than not run. */
        foreground_become(argv);
    for (int i = 0; i < STREAMS; i++) {
        if (child == 0)
            dup2(pipes[i][1], STDOUT_FILENO + i);
        close(pipes[i][1]);
    }
    if (child == 0)
        foreground_become(argv);
    catch_signals(child);
    watched->exit_status = relay_until_exit(child, pipes, &watched->tail);
    watched->duration = clock_elapsed() - start;
}
