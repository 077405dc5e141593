#include "hook/watchdog.h"

#include "base/file.h"
#include "hook/reply.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_MS = 25, SIGNAL_STACK_SIZE = 64 * 1024 };
enum state { WATCHING, EXPIRED, STOPPED };

static struct {
    int64_t started;
    _Atomic int64_t allowance;
    _Atomic enum state state;
    atomic_int status;
    void (*last_words)(void);
} dog;

static void say(const char *line) {
    write_fully(STDERR_FILENO, line, strlen(line));
}

static _Noreturn void give_up(int number) {
    (void)number;
    if (dog.state == WATCHING)
        say("hook-guard: it failed before it could decide\n");
    _exit(dog.status);
}

static void check_exit(void) {
    if (dog.state != STOPPED)
        give_up(0);
}

static bool leave_watching(enum state next) {
    return atomic_compare_exchange_strong(&dog.state, &(enum state){WATCHING}, next);
}

static void *watch(void *unused) {
    while (dog.state == WATCHING && clock_elapsed() - dog.started < dog.allowance)
        poll(NULL, 0, TICK_MS);
    if (!leave_watching(EXPIRED))
        return unused;
    say("hook-guard: its deadline passed before it could decide\n");
    alarm(1);
    dog.last_words();
    _exit(dog.status);
}

void watchdog_start(int64_t allowance, void (*last_words)(void)) {
    static const int endings[] = {SIGSEGV, SIGBUS,  SIGILL, SIGFPE, SIGABRT,
                                  SIGALRM, SIGTERM, SIGHUP, SIGINT, SIGQUIT};
    static char stack[SIGNAL_STACK_SIZE]; /* The ordinary one may be what ran out. */
    dog.started = clock_elapsed();
    dog.allowance = allowance;
    dog.status = HOOK_BLOCKS;
    dog.last_words = last_words;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT(endings); i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK},
                  NULL);
    signal(SIGPIPE, SIG_IGN);
    pthread_t thread = {0};
    if (atexit(check_exit) != 0 || pthread_create(&thread, NULL, watch, NULL) != 0)
        give_up(0);
    pthread_detach(thread);
}

void watchdog_allow(int64_t allowance) {
    dog.allowance = allowance;
}

void watchdog_never_refuse(void) {
    dog.status = EX_OK;
}

void watchdog_stop(void) {
    while (!leave_watching(STOPPED))
        pause();
}
