/*
 * Preloaded into a program under test, this stands in for a poor disk and for syslog:
 *   FAULT_SYNC_MS=N        each sync takes N milliseconds longer
 *   FAULT_SYNC_FAILS=PATH  each sync fails while PATH exists
 *   FAULT_SYSLOG=PATH      syslog's lines are added to PATH
 */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int sync_poorly(long call, int file) {
    const char *delay = getenv("FAULT_SYNC_MS"), *switch_file = getenv("FAULT_SYNC_FAILS");
    if (delay != NULL)
        poll(NULL, 0, atoi(delay));
    if (switch_file == NULL || access(switch_file, F_OK) != 0)
        return (int)syscall(call, file);
    errno = EIO;
    return -1;
}

int fsync(int file) {
    return sync_poorly(SYS_fsync, file);
}

int fdatasync(int file) {
    return sync_poorly(SYS_fdatasync, file);
}

static void log_to_file(const char *format, va_list arguments) {
    const char *path = getenv("FAULT_SYSLOG");
    FILE *log = path != NULL ? fopen(path, "a") : NULL;
    if (log == NULL)
        return;
    vfprintf(log, format, arguments);
    fputc('\n', log);
    fclose(log);
}

void syslog(int priority, const char *format, ...) {
    (void)priority;
    va_list arguments;
    va_start(arguments, format);
    log_to_file(format, arguments);
    va_end(arguments);
}

/* What a fortified build calls in its place. */
void __syslog_chk(int priority, int flag, const char *format, ...) {
    (void)priority;
    (void)flag;
    va_list arguments;
    va_start(arguments, format);
    log_to_file(format, arguments);
    va_end(arguments);
}
