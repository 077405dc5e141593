#include "base/stop.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};
static volatile sig_atomic_t requested;
static struct {
    bool (*check)(void *context);
    void *context;
    pid_t process; /* A forked child must not use what the check holds open. */
} also;

static void note_request(int number) {
    requested = number;
}

void stop_catch(void) {
    const struct sigaction action = {.sa_handler = note_request};
    for (size_t i = 0; i < COUNT(stop_signals); i++) {
        struct sigaction before;
        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

void stop_also_when(bool (*check)(void *context), void *context) {
    also.check = check;
    also.context = context;
    also.process = getpid();
}

int stop_requested(void) {
    if (requested || also.check == NULL || also.process != getpid())
        return requested;
    return also.check(also.context) ? SIGTERM : 0;
}

int stop_poll(struct pollfd *descriptors, nfds_t count, int64_t timeout) {
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT(stop_signals); i++)
        sigaddset(&blocked, stop_signals[i]);
    const struct timespec wait = {.tv_sec = timeout / SECOND,
                                  .tv_nsec = timeout % SECOND * 1000000};
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const int ready =
        requested ? -1 : ppoll(descriptors, count, timeout < 0 ? NULL : &wait, &before);
    const int cause = requested ? EINTR : errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return ready;
}

void stop_by_signal(int number) {
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}
