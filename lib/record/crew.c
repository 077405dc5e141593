#include "record/crew.h"

#include "base/file.h"
#include "base/process.h"
#include "base/stop.h"
#include "base/text.h"
#include "json/field.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct worker {
    char *lane;
    pid_t pid; /* 0 when it is not running. */
    int bell;
    int lines;
    struct buffer partial_line;
    bool called;
    bool told_to_stop;
};

void crew_release(struct crew *crew) {
    for (size_t i = 0; i < crew->count; i++) {
        struct worker *worker = &crew->workers[i];
        close_descriptor(&worker->bell);
        close_descriptor(&worker->lines);
        buffer_release(&worker->partial_line);
        free(worker->lane);
    }
    free(crew->workers);
    *crew = (struct crew){0};
}

void crew_call(struct crew *crew, const char *lane) {
    for (size_t i = 0; i < crew->count; i++) {
        if (text_is(crew->workers[i].lane, lane)) {
            crew->workers[i].called = true;
            return;
        }
    }
    crew->workers = xresize(crew->workers, crew->count + 1, sizeof *crew->workers);
    crew->workers[crew->count++] =
        (struct worker){.lane = xstrdup(lane), .bell = -1, .lines = -1, .called = true};
}

static _Noreturn void become_worker(const char *lane, pid_t filter, int bell, int lines) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != filter)
        _exit(EX_OSERR); /* The filter died before we could be tied to it. */
    if (dup2(bell, STDIN_FILENO) >= 0 && dup2(lines, STDOUT_FILENO) >= 0)
        execl("/proc/self/exe", program_invocation_short_name, "work", "--", lane, (char *)NULL);
    complain("cannot start a worker: %s", strerror(errno));
    _exit(EX_OSERR);
}

static bool hire(struct worker *worker, struct error *error) {
    int bell[2] = {-1, -1}, lines[2] = {-1, -1};
    const pid_t filter = getpid();
    const bool piped = pipe2(bell, O_CLOEXEC | O_NONBLOCK) == 0 && pipe2(lines, O_CLOEXEC) == 0;
    const pid_t pid = piped ? fork() : -1;
    if (pid == 0)
        become_worker(worker->lane, filter, bell[0], lines[1]);
    close_descriptor(&bell[0]);
    close_descriptor(&lines[1]);
    worker->bell = bell[1];
    worker->lines = lines[0];
    worker->pid = pid > 0 ? pid : 0;
    return pid > 0 || fail(error, EX_OSERR, "cannot start a worker: %s", strerror(errno));
}

bool crew_ring(struct crew *crew, struct error *error) {
    for (size_t i = 0; i < crew->count && !stop_requested(); i++) {
        struct worker *worker = &crew->workers[i];
        if (!worker->called)
            continue;
        worker->called = false;
        if (worker->pid == 0 && !hire(worker, error))
            return false;
        /* A full pipe is ringing already; a dead worker is noticed when its lines end. */
        if (write(worker->bell, "\n", 1) < 0 && errno != EAGAIN && errno != EPIPE)
            return fail(error, EX_OSERR, "cannot ring a worker: %s", strerror(errno));
    }
    return true;
}

static void retire(struct crew *crew, struct worker *worker) {
    close_descriptor(&worker->bell);
    close_descriptor(&worker->lines);
    buffer_clear(&worker->partial_line);
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    worker->pid = 0;
    if (status == 0 || stop_requested())
        return;
    crew->lost_worker = true;
    complain("worker %s ended with status %d; its work stays queued", worker->lane,
             process_exit_status(status));
}

static void relay(struct crew *crew, struct worker *worker, struct buffer *lines) {
    struct buffer *partial = &worker->partial_line;
    const ssize_t got = read_into(worker->lines, partial, 65536);
    if (got <= 0) {
        if (got == 0 || errno != EINTR)
            retire(crew, worker);
        return;
    }
    const char *newline = memrchr(partial->data + partial->length - got, '\n', (size_t)got);
    const size_t whole = newline != NULL ? (size_t)(newline - partial->data) + 1 : 0;
    buffer_add(lines, partial->data, whole);
    buffer_drop(partial, whole);
}

void crew_wait(struct crew *crew, int input, bool *input_ready, struct buffer *lines) {
    const size_t count = crew != NULL ? crew->count : 0;
    AUTO_FREE struct pollfd *waits = xalloc(count + 1, sizeof *waits);
    bool stop_is_known = count > 0 && stop_requested();
    for (size_t i = 0; i < count; i++) {
        const struct worker *worker = &crew->workers[i];
        waits[i] = (struct pollfd){.fd = worker->lines, .events = POLLIN};
        stop_is_known = stop_is_known && (worker->pid == 0 || worker->told_to_stop);
    }
    waits[count] = (struct pollfd){.fd = input, .events = POLLIN};
    if ((stop_is_known ? poll(waits, count + 1, -1) : stop_poll(waits, count + 1, -1)) <= 0)
        return;
    for (size_t i = 0; i < count; i++) {
        if (waits[i].revents != 0)
            relay(crew, &crew->workers[i], lines);
    }
    *input_ready = waits[count].revents != 0;
}

bool crew_dismiss(struct crew *crew) {
    bool working = false;
    for (size_t i = 0; i < crew->count; i++) {
        struct worker *worker = &crew->workers[i];
        close_descriptor(&worker->bell);
        if (worker->pid != 0 && stop_requested() && !worker->told_to_stop) {
            kill(worker->pid, SIGTERM);
            worker->told_to_stop = true;
        }
        working = working || worker->pid != 0;
    }
    return working;
}

bool crew_report(const struct crew *crew, struct error *error) {
    return !crew->lost_worker || fail(error, EX_TEMPFAIL, "%s", "");
}

bool crew_serve(bool (*drain)(void *state, struct error *error), void *state, struct error *error) {
    prctl(PR_SET_NAME, program_invocation_short_name); /* Else ps would call it "exe". */
    stop_catch();
    struct pollfd bell = {.fd = STDIN_FILENO, .events = POLLIN};
    while (!stop_requested()) {
        char rings[4096];
        const ssize_t got = stop_poll(&bell, 1, -1) > 0 ? read(bell.fd, rings, sizeof rings) : -1;
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail(error, EX_IOERR, "cannot read the input: %s", strerror(errno));
        if (got == 0)
            break;
        if (got > 0 && !drain(state, error))
            return false;
    }
    return true;
}

void crew_print(const json_t *record) {
    AUTO_BUFFER line = {0};
    tree_write(&line, record);
    buffer_add_byte(&line, '\n');
    write_fully(STDOUT_FILENO, line.data, line.length); /* If the filter is gone, so are we. */
}
