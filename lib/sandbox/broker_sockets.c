/* The openings. The keeper is the command's user, so a server sees the same peer either way. */
#include "sandbox/broker.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { STATUS_LIMIT = 1024, MOST_PIECES = 64, SEND_LIMIT = 64 * 1024 };

/* Our copies of what the caller passed. */
struct call {
    int socket;
    int family;
    int type;
    socklen_t length;
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_nl netlink;
        char bytes[sizeof(struct sockaddr_storage) + 1];
    } address;
};

#define AUTO_CALL AUTO(release_call) struct call

static void release_call(struct call *call) {
    close_descriptor(&call->socket);
}

static int64_t outcome(ssize_t result) {
    return result >= 0 ? result : -errno;
}

static bool take_socket(const struct request *request, struct call *call) {
    AUTO_CLOSE int file = request_open(request, "status", O_RDONLY);
    AUTO_BUFFER status = {0};
    read_into(file, &status, STATUS_LIMIT);
    const char *leader = strstr(buffer_text(&status), "\nTgid:");
    AUTO_CLOSE int process =
        leader != NULL
            ? (int)syscall(SYS_pidfd_open, strtol(leader + strlen("\nTgid:"), NULL, 10), 0)
            : -1;
    call->socket = (int)syscall(SYS_pidfd_getfd, process, (int)request->arguments[0], 0);
    if (call->socket < 0 && errno == EPERM &&
        request->broker->openings->endpoint_count + request->broker->openings->sockets.count > 0)
        broker_tell(request->broker, "the openings need pidfd_getfd, which this system forbids");
    socklen_t size = sizeof(int);
    return getsockopt(call->socket, SOL_SOCKET, SO_DOMAIN, &call->family, &size) == 0 &&
           getsockopt(call->socket, SOL_SOCKET, SO_TYPE, &call->type, &size) == 0;
}

static bool take_call(const struct request *request, struct call *call) {
    call->length = (socklen_t)request->arguments[2];
    return take_socket(request, call) && call->length < sizeof call->address.bytes &&
           request_read(request, request->arguments[1], &call->address, call->length) ==
               (ssize_t)call->length &&
           call->address.any.sa_family == call->family;
}

/* Many programs report a refusal as they would a dead server, which would be false evidence. */
int64_t broker_socket(const struct request *request) {
    broker_tell(request->broker,
                "the network is closed; \"connect = HOST:PORT\" in [probe] opens one address");
    return -EACCES;
}

static int64_t connect_internet(const struct request *request, const struct call *call) {
    const bool udp = call->type != SOCK_STREAM;
    if (!openings_allow(request->broker->openings, &call->address.any, udp)) {
        char host[INET6_ADDRSTRLEN], port[8];
        const bool six = call->family == AF_INET6;
        if (!udp && getnameinfo(&call->address.any, call->length, host, sizeof host, port,
                                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) == 0)
            broker_tell(request->broker,
                        "that address is closed; \"connect = %s%s%s:%s\" in [probe] opens it",
                        six ? "[" : "", host, six ? "]" : "", port);
        return -EACCES;
    }
    /* It may take minutes, which we cannot spare; our child is cleared up with the rest. */
    const pid_t child = fork();
    if (child == 0) {
        request_reply(request, outcome(connect(call->socket, &call->address.any, call->length)));
        _exit(0);
    }
    return child > 0 ? ANSWER_LATER : -errno;
}

static bool is_open(const struct request *request, int file) {
    const struct list *sockets = &request->broker->openings->sockets;
    struct stat wanted, open;
    for (size_t i = 0; i < sockets->count && fstat(file, &wanted) == 0; i++) {
        AUTO_CLOSE int other = request_locate(request, AT_FDCWD, sockets->items[i], 0);
        if (fstat(other, &open) == 0 && open.st_dev == wanted.st_dev &&
            open.st_ino == wanted.st_ino)
            return true;
    }
    return false;
}

static int64_t connect_local(const struct request *request, const struct call *call) {
    const char *path = call->address.bytes + offsetof(struct sockaddr_un, sun_path);
    if (*path == '\0')
        return -EACCES;
    AUTO_CLOSE int file = request_locate(request, AT_FDCWD, path, 0);
    if (file < 0)
        return -errno;
    if (!is_open(request, file)) {
        /* The C library tries these whenever it looks up a name, and does without. */
        if (strstr(path, "/nscd/") == NULL && strstr(path, "/userdb/") == NULL)
            broker_tell(request->broker,
                        "that socket is closed; \"socket = %s\" in [probe] opens it", path);
        return -EACCES;
    }
    /* By us and not a child, since a server may look its peer up; and so without waiting. */
    struct sockaddr_un held = {.sun_family = AF_UNIX};
    snprintf(held.sun_path, sizeof held.sun_path, "/proc/self/fd/%d", file);
    const int flags = fcntl(call->socket, F_GETFL);
    fcntl(call->socket, F_SETFL, flags | O_NONBLOCK);
    const int64_t answer = outcome(connect(call->socket, (struct sockaddr *)&held, sizeof held));
    fcntl(call->socket, F_SETFL, flags);
    return answer;
}

int64_t broker_connect(const struct request *request) {
    AUTO_CALL call = {.socket = -1};
    if (!take_call(request, &call))
        return -EACCES;
    if (call.family == AF_INET || call.family == AF_INET6)
        return connect_internet(request, &call);
    return call.family == AF_UNIX ? connect_local(request, &call) : -EACCES;
}

int64_t broker_bind(const struct request *request) {
    AUTO_CALL call = {.socket = -1};
    if (!take_call(request, &call))
        return -EACCES;
    if (call.family == AF_NETLINK) /* At an address of the kernel's choosing. */
        return outcome(bind(call.socket,
                            (struct sockaddr *)&(struct sockaddr_nl){.nl_family = AF_NETLINK},
                            sizeof(struct sockaddr_nl)));
    /* systemd's clients take an abstract name as a label, and give up if refused. None is taken. */
    return call.family == AF_UNIX && call.address.local.sun_path[0] == '\0' ? 0 : -EACCES;
}

/* Referred only when UDP sockets exist. The data goes to the socket's own peer, with nothing else.
 */
int64_t broker_sendmsg(const struct request *request) {
    AUTO_CALL call = {.socket = -1};
    struct msghdr message;
    struct iovec pieces[MOST_PIECES];
    if (!take_socket(request, &call) ||
        request_read(request, request->arguments[1], &message, sizeof message) != sizeof message ||
        (message.msg_namelen != 0 && call.family != AF_NETLINK))
        return -EACCES;
    const size_t count = message.msg_iovlen < MOST_PIECES ? message.msg_iovlen : MOST_PIECES;
    if (request_read(request, (uintptr_t)message.msg_iov, pieces, count * sizeof *pieces) !=
        (ssize_t)(count * sizeof *pieces))
        return -EFAULT;
    AUTO_FREE char *data = xalloc(SEND_LIMIT, 1);
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t size =
            pieces[i].iov_len < SEND_LIMIT - length ? pieces[i].iov_len : SEND_LIMIT - length;
        if (request_read(request, (uintptr_t)pieces[i].iov_base, data + length, size) !=
            (ssize_t)size)
            return -EFAULT;
        length += size;
    }
    return outcome(send(call.socket, data, length, MSG_DONTWAIT | MSG_NOSIGNAL));
}
