#include "job/post.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { PAUSE_MILLISECONDS = 250, REPLY_LIMIT = 4096 };

static bool exchange(const struct sockaddr_un *address, const struct buffer *request,
                     int64_t deadline, struct buffer *reply) {
    const int64_t left = deadline - clock_elapsed() > 0 ? deadline - clock_elapsed() : 1;
    const struct timeval limit = {.tv_sec = left / SECOND, .tv_usec = left % SECOND * 1000};
    AUTO_CLOSE int door = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (door < 0 || setsockopt(door, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0 ||
        setsockopt(door, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) != 0 ||
        connect(door, (const struct sockaddr *)address, sizeof *address) != 0 ||
        send(door, request->data, request->length, MSG_NOSIGNAL) != (ssize_t)request->length)
        return false;
    ssize_t got = 1;
    while (got > 0 && reply->length < REPLY_LIMIT && clock_elapsed() <= deadline + SECOND)
        got = read_into(door, reply, REPLY_LIMIT);
    if (got == 0)
        errno = ECONNRESET;
    return reply->length > 0;
}

static bool is_nobody_there(int cause) {
    return cause == ENOENT || cause == ECONNREFUSED || cause == EACCES || cause == ENOTDIR;
}

bool post_to_door(const char *socket_path, const char *target, const struct buffer *json,
                  int64_t patience, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(socket_path) >= sizeof address.sun_path)
        return fail(error, EX_CONFIG, "%s: too long for a socket's path", socket_path);
    memcpy(address.sun_path, socket_path, strlen(socket_path));
    AUTO_BUFFER request = {0};
    buffer_printf(&request,
                  "POST %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                  "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                  target, json->length, buffer_text(json));
    for (const int64_t deadline = clock_elapsed() + patience;; poll(NULL, 0, PAUSE_MILLISECONDS)) {
        AUTO_BUFFER reply = {0};
        if (!exchange(&address, &request, deadline, &reply))
            return fail(error, is_nobody_there(errno) ? EX_UNAVAILABLE : EX_TEMPFAIL, "%s: %s",
                        socket_path, errno == EAGAIN ? "no answer" : strerror(errno));
        if (text_starts(reply.data, "HTTP/1.1 200"))
            return true;
        char *body = strstr(reply.data, "\r\n\r\n");
        const bool refused =
            text_starts(reply.data, "HTTP/1.1 4") && !text_starts(reply.data, "HTTP/1.1 408");
        if (!text_starts(reply.data, "HTTP/1.1 503") ||
            clock_elapsed() + PAUSE_MILLISECONDS >= deadline)
            return fail(error, refused ? EX_DATAERR : EX_TEMPFAIL, "%s answered %.12s %s",
                        socket_path, reply.data, body != NULL ? text_trim(body) : "");
    }
}
