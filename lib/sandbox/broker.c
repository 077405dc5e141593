#include "sandbox/broker.h"

#include "base/file.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_LINES = 8, LINE_LIMIT = 512 };

void broker_tell(struct broker *broker, const char *format, ...) {
    char text[LINE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (broker->told.count >= MOST_LINES || list_has(&broker->told, text) || poll(&room, 1, 0) != 1)
        return;
    list_add(&broker->told, text);
    AUTO_BUFFER line = {0};
    text_add_line(&line, KEEPER_SAYS "%s", text);
    write_fully(STDERR_FILENO, line.data, line.length);
}

int request_open(const struct request *request, const char *name, int flags) {
    AUTO_FREE char *path = xformat("/proc/%u/%s", request->notice->pid, name);
    int file = open(path, flags | O_CLOEXEC);
    /* Had the caller died, its id might be another's by now. */
    if (ioctl(request->broker->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &request->notice->id) != 0)
        close_descriptor(&file);
    return file;
}

ssize_t request_read(const struct request *request, uint64_t address, void *bytes, size_t size) {
    AUTO_CLOSE int memory = request_open(request, "mem", O_RDONLY);
    return pread(memory, bytes, size, (off_t)address);
}

int request_locate(const struct request *request, int folder, const char *path, int flags) {
    const bool absolute = path != NULL && *path == '/';
    AUTO_FREE char *name = absolute             ? xstrdup("root")
                           : folder == AT_FDCWD ? xstrdup("cwd")
                                                : xformat("fd/%d", folder);
    if (path == NULL)
        return request_open(request, name, O_PATH);
    AUTO_CLOSE int start = request_open(request, name, O_PATH);
    const struct open_how how = {.flags = (unsigned)(O_PATH | O_CLOEXEC | flags),
                                 .resolve =
                                     RESOLVE_NO_MAGICLINKS | (absolute ? RESOLVE_IN_ROOT : 0)};
    return (int)syscall(SYS_openat2, start, path, &how, sizeof how);
}

/* Whether a process, a thread or a group with this id is one of the command's. */
static int64_t proceed_if_inside(pid_t id) {
    const pid_t session = id > 0 ? getsid(id) : -1;
    if (session < 0)
        return -ESRCH;
    return session == getpid() && id != getpid() ? ANSWER_PROCEED : -EPERM;
}

static int64_t answer_kill(const struct request *request) {
    const pid_t target = (pid_t)request->arguments[0];
    if (target == -1 || target == INT_MIN)
        return -EPERM;
    return target == 0 ? ANSWER_PROCEED : proceed_if_inside(target < 0 ? -target : target);
}

static int64_t answer_thread_kill(const struct request *request) {
    return proceed_if_inside((pid_t)request->arguments[0]);
}

/* The kernel keeps a process to its session's groups; all that is left to refuse is ours. */
static int64_t answer_setpgid(const struct request *request) {
    return (pid_t)request->arguments[1] != getpid() ? ANSWER_PROCEED : -EPERM;
}

static const struct {
    int call;
    int64_t (*answer)(const struct request *request);
} answers[] = {
    {SYS_kill, answer_kill},           {SYS_tkill, answer_thread_kill},
    {SYS_tgkill, answer_thread_kill},  {SYS_setpgid, answer_setpgid},
#ifdef SYS_chmod
    {SYS_chmod, broker_chmod},
#endif
    {SYS_fchmod, broker_fchmod},       {SYS_fchmodat, broker_fchmodat},
    {SYS_fsetxattr, broker_fsetxattr}, {SYS_utimensat, broker_utimensat},
    {SYS_socket, broker_socket},       {SYS_connect, broker_connect},
    {SYS_bind, broker_bind},           {SYS_sendmsg, broker_sendmsg},
    {SYS_flock, broker_lock},          {SYS_fcntl, broker_lock},
};

void request_reply(const struct request *request, int64_t answer) {
    struct seccomp_notif_resp reply = {.id = request->notice->id};
    if (answer == ANSWER_PROCEED)
        reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (answer < 0)
        reply.error = (int)answer;
    else
        reply.val = answer;
    ioctl(request->broker->listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

void broker_answer(struct broker *broker) {
    struct seccomp_notif notice = {0};
    if (ioctl(broker->listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
        return;
    const struct request request = {broker, &notice, notice.data.args};
    int64_t answer = -EPERM;
    for (size_t i = 0; i < COUNT(answers); i++) {
        if (answers[i].call == notice.data.nr)
            answer = answers[i].answer(&request);
    }
    if (answer != ANSWER_LATER)
        request_reply(&request, answer);
}
