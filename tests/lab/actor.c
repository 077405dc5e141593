/*
 * A program for the lab to copy under any name. It reads one order from stdin, so that its command
 * line gives nothing away; prints a line once the order is carried out; and then waits to be
 * killed.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static char path[4096];
static long amount, other;

static void say(const char *level, const char *what, const char *detail) {
    char stamp[32];
    const time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime(&now));
    fprintf(stderr, "%s %s %s%s\n", stamp, level, what, detail);
}

static void die(const char *what) {
    char reason[256];
    snprintf(reason, sizeof reason, ": %s", strerror(errno));
    say("FATAL", what, reason);
    say("ERROR", "exiting", "");
    exit(1);
}

static void idle(void) {}

/* Takes that many MiB. */
static void hold(void) {
    volatile char *memory = malloc((size_t)amount << 20);
    for (long at = 0; at < amount << 20; at += 4096)
        memory[at] = 1;
}

/* That many workers, at the lowest priority: they raise the load, and slow nobody. */
static void spin(void) {
    setpriority(PRIO_PROCESS, 0, 19);
    for (long i = 0; i < amount; i++) {
        if (fork() != 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (volatile unsigned turns = 0;; turns++)
            continue;
    }
}

/* Opens the path that many times, under a limit of "other". */
static void leak(void) {
    const struct rlimit limit = {(rlim_t)other, (rlim_t)other};
    setrlimit(RLIMIT_NOFILE, &limit);
    for (long i = 0; i < amount && open(path, O_RDONLY) >= 0; i++)
        continue;
}

static void load(void) {
    char what[sizeof path + 32];
    snprintf(what, sizeof what, "cannot open %s", path);
    say("INFO", "starting", "");
    if (open(path, O_RDONLY) < 0)
        die(what);
    say("INFO", "ready", "");
}

static void serve(void) {
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)amount),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    char what[64];
    snprintf(what, sizeof what, "bind 127.0.0.1:%ld", amount);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 16) != 0)
        die(what);
    say("INFO", "listening on ", what + strlen("bind "));
}

int main(void) {
    static const struct {
        const char *name;
        void (*carry_out)(void);
    } orders[] = {{"idle", idle}, {"hold", hold}, {"spin", spin},
                  {"leak", leak}, {"load", load}, {"serve", serve}};
    char order[16];
    if (scanf("%15s %ld %ld %4095[^\x01]", order, &amount, &other, path) < 3)
        return 2;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; i < sizeof orders / sizeof orders[0]; i++) {
        if (strcmp(orders[i].name, order) == 0)
            orders[i].carry_out();
    }
    puts("done");
    fflush(stdout);
    for (;;)
        pause();
}
