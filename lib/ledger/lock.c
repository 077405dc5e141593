#include "ledger/lock.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "ledger/state.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef sigev_notify_thread_id /* glibc lacked the name until 2.41. */
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum { GATE_BYTE, TURN_BYTE, FIRST_CLAIM_BYTE };

static struct flock one_byte(short type, off_t place) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
}

static bool set_lock(int file, int command, short type, off_t place) {
    struct flock lock = one_byte(type, place);
    return fcntl(file, command, &lock) == 0;
}

static off_t claim_byte(const char *purpose, const char *name) {
    const struct digest digest = digest_of_pair(purpose, name);
    uint64_t hash;
    memcpy(&hash, digest.bytes, sizeof hash);
    return FIRST_CLAIM_BYTE + (off_t)(hash >> 2);
}

bool claim_try(struct claim *claim, const char *folder, const char *purpose, const char *name,
               struct error *error) {
    claim->file = state_open(folder, STATE_LOCKS, O_RDWR, error);
    if (claim->file < 0)
        return false;
    if (set_lock(claim->file, F_OFD_SETLK, F_WRLCK, claim_byte(purpose, name)))
        return true;
    close_descriptor(&claim->file);
    return errno == EAGAIN || errno == EACCES ||
           fail(error, EX_OSERR, "cannot lock %s/" STATE_LOCKS ": %s", folder, strerror(errno));
}

void claim_release(struct claim *claim) {
    /* Closing alone would leave it held by a child that has forked and not yet run exec. */
    if (claim_held(claim))
        fcntl(claim->file, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    close_descriptor(&claim->file);
}

bool claim_is_taken(int locks, const char *purpose, const char *name) {
    struct flock lock = one_byte(F_WRLCK, claim_byte(purpose, name));
    return fcntl(locks, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static void interrupt_only(int number) {
    (void)number;
}

/*
 * The kernel has no timed lock, so a timer interrupts the wait. It repeats, in case it came early.
 */
static bool wait_for_lock(int file, off_t place, int64_t deadline) {
    if (set_lock(file, F_OFD_SETLK, F_WRLCK, place))
        return true;
    const int64_t left = deadline - clock_elapsed() + 1;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    timer_t timer;
    if (left <= 0 ||
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_only}, NULL) != 0 ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        return false;
    const struct itimerspec schedule = {
        .it_value = {.tv_sec = left / SECOND, .tv_nsec = left % SECOND * 1000000},
        .it_interval = {.tv_nsec = 50 * 1000000L}};
    timer_settime(timer, 0, &schedule, NULL);
    bool locked;
    do {
        locked = set_lock(file, F_OFD_SETLKW, F_WRLCK, place);
    } while (!locked && errno == EINTR && clock_elapsed() < deadline);
    timer_delete(timer);
    return locked;
}

bool turn_take(int locks, int64_t patience) {
    const int64_t deadline = clock_elapsed() + patience;
    if (!wait_for_lock(locks, GATE_BYTE, deadline))
        return false;
    const bool taken = wait_for_lock(locks, TURN_BYTE, deadline);
    set_lock(locks, F_OFD_SETLK, F_UNLCK, GATE_BYTE);
    return taken;
}

void turn_give(int locks) {
    set_lock(locks, F_OFD_SETLK, F_UNLCK, TURN_BYTE);
}
