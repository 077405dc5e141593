#include "http/listen.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 4096, FIRST_SYSTEMD_SOCKET = 3, HIGHEST_PORT = 65535 };

void entrances_release(struct entrances *entrances) {
    for (size_t i = 0; i < entrances->socket_files.count; i++)
        unlink(entrances->socket_files.items[i]);
    list_release(&entrances->socket_files);
    for (size_t i = 0; i < entrances->count; i++)
        close_descriptor(&entrances->listeners[i]);
    entrances->count = 0;
}

static bool listen_at(struct entrances *entrances, const struct sockaddr *address, socklen_t size,
                      struct error *error) {
    int listener = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, address, size) != 0 || listen(listener, BACKLOG) != 0) {
        close_descriptor(&listener);
        return fail(error, errno == EACCES ? EX_NOPERM : EX_UNAVAILABLE, "%s", strerror(errno));
    }
    entrances->listeners[entrances->count++] = listener;
    return true;
}

/* A server that was killed leaves its socket's file behind. Anything else there is left alone. */
static void remove_if_stale(const struct sockaddr_un *address) {
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    AUTO_CLOSE int trial = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (trial >= 0 && connect(trial, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
}

static bool listen_on_path(struct entrances *entrances, const char *path, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return fail(error, EX_USAGE, "a socket's path has at most %zu bytes",
                    sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path) + 1);
    remove_if_stale(&address);
    if (!listen_at(entrances, (const struct sockaddr *)&address, sizeof address, error))
        return false;
    list_add(&entrances->socket_files, path);
    return true;
}

/* -1 unless text is all digits. */
static long whole_number(const char *text) {
    const bool valid = text != NULL && *text != '\0' && text[strspn(text, "0123456789")] == '\0';
    return valid ? strtol(text, NULL, 10) : -1;
}

static bool listen_on_port(struct entrances *entrances, const char *address, struct error *error) {
    const char *colon = strrchr(address, ':');
    const long port = colon != NULL ? whole_number(colon + 1) : -1;
    if (port < 0 || port > HIGHEST_PORT || colon == address)
        return fail(error, EX_USAGE, "give an address like 127.0.0.1:8080, [::1]:8080 or ./socket");
    const size_t bracket = *address == '[' && colon[-1] == ']';
    AUTO_FREE char *host = xstrndup(address + bracket, (size_t)(colon - address) - 2 * bracket);
    if (!bracket && strchr(host, ':') != NULL)
        return fail(error, EX_USAGE, "an IPv6 address goes in brackets, as in [::1]:8080");

    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV,
                                   .ai_family = bracket ? AF_INET6 : AF_INET,
                                   .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    const int status = getaddrinfo(host, colon + 1, &hints, &found);
    if (status != 0)
        return fail(error, EX_NOHOST, "%s", gai_strerror(status));
    const bool listening = listen_at(entrances, found->ai_addr, found->ai_addrlen, error);
    freeaddrinfo(found);
    return listening;
}

static bool has_room(const struct entrances *entrances, struct error *error) {
    return entrances->count < ENTRANCE_LIMIT ||
           fail(error, EX_USAGE, "more than the limit of %d sockets", ENTRANCE_LIMIT);
}

bool entrances_listen(struct entrances *entrances, const char *address, struct error *error) {
    const bool is_path = strchr(address, '/') != NULL;
    return (has_room(entrances, error) &&
            (is_path ? listen_on_path : listen_on_port)(entrances, address, error)) ||
           fail_within(error, "cannot listen on %s", address);
}

static bool is_listening(int descriptor) {
    int listening = 0;
    socklen_t size = sizeof listening;
    return getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening;
}

static bool adopt(struct entrances *entrances, int from, int to, struct error *error) {
    if (!is_listening(from)) {
        entrances->has_client = true;
        entrances->client_from = from;
        entrances->client_to = to;
        return true;
    }
    if (!has_room(entrances, error))
        return false;
    entrances->listeners[entrances->count++] = from;
    return fcntl(from, F_SETFL, fcntl(from, F_GETFL) | O_NONBLOCK) == 0 ||
           fail(error, EX_OSERR, "descriptor %d: %s", from, strerror(errno));
}

bool entrances_inherit(struct entrances *entrances, struct error *error) {
    const long passed =
        whole_number(getenv("LISTEN_PID")) == getpid() ? whole_number(getenv("LISTEN_FDS")) : 0;
    for (int socket = FIRST_SYSTEMD_SOCKET; socket - FIRST_SYSTEMD_SOCKET < passed; socket++) {
        if (!descriptor_is_socket(socket))
            return fail(error, EX_USAGE, "$LISTEN_FDS: descriptor %d is not a socket", socket);
        if (!adopt(entrances, socket, socket, error))
            return false;
    }
    if (passed > 0)
        return true;
    if (isatty(STDIN_FILENO))
        return fail(error, EX_USAGE, "stdin is a terminal: pipe a request in, or listen with -l");
    /* inetd's own queue is too short for a burst, and it has no setting for a longer one. */
    if (is_listening(STDIN_FILENO))
        listen(STDIN_FILENO, BACKLOG);
    return adopt(entrances, STDIN_FILENO, STDOUT_FILENO, error);
}

void entrances_protect_stderr(void) {
    struct stat input, errors;
    if (fstat(STDIN_FILENO, &input) != 0 || fstat(STDERR_FILENO, &errors) != 0 ||
        !S_ISSOCK(errors.st_mode) || input.st_dev != errors.st_dev || input.st_ino != errors.st_ino)
        return;
    complain_to_syslog();
    AUTO_CLOSE int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null >= 0)
        dup2(null, STDERR_FILENO); /* Libraries write to it too. */
}

static struct address_text describe(const struct sockaddr_storage *address, socklen_t size) {
    struct address_text result = {"local"};
    char host[64], port[8];
    const bool is_ipv6 = address->ss_family == AF_INET6;
    if ((is_ipv6 || address->ss_family == AF_INET) &&
        getnameinfo((const struct sockaddr *)address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        snprintf(result.text, sizeof result.text, is_ipv6 ? "[%s]:%s" : "%s:%s", host, port);
    return result;
}

struct address_text address_of_listener(int listener) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    getsockname(listener, (struct sockaddr *)&address, &size);
    struct address_text result = describe(&address, size);
    if (address.ss_family == AF_UNIX)
        snprintf(result.text, sizeof result.text, "%s", ((struct sockaddr_un *)&address)->sun_path);
    return result;
}

struct address_text address_of_peer(int descriptor) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    getpeername(descriptor, (struct sockaddr *)&address, &size);
    return describe(&address, size);
}

bool descriptor_is_socket(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
}

bool entrances_listen_all(struct entrances *entrances, const struct list *addresses,
                          struct error *error) {
    for (size_t i = 0; i < addresses->count; i++) {
        if (!entrances_listen(entrances, addresses->items[i], error))
            return false;
    }
    return true;
}

void entrances_announce(const struct entrances *entrances) {
    for (size_t i = 0; i < entrances->count; i++)
        complain("listening on %s", address_of_listener(entrances->listeners[i]).text);
}
