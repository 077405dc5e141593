#include "doctor/knock.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/time.h>

enum { PATIENCE_SECONDS = 5, REPLY_LIMIT = 4096 };

static const char *usual_port(const char *url) {
    static const char *const ports[][2] = {
        {"http://", "80"}, {"https://", "443"}, {"smtp://", "25"}, {"smtps://", "465"}};
    for (size_t i = 0; i < COUNT(ports); i++) {
        if (strncasecmp(url, ports[i][0], strlen(ports[i][0])) == 0)
            return ports[i][1];
    }
    return NULL;
}

static bool has_proxy(void) {
    static const char *const names[] = {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy",
                                        "ALL_PROXY"};
    for (size_t i = 0; i < COUNT(names); i++) {
        if (environment_value(names[i]) != NULL)
            return true;
    }
    return false;
}

/* Cuts "user@host:port" or "[address]:port" up in place. Leaves port alone if there is none. */
static const char *split_authority(char *authority, const char **port) {
    char *at = strrchr(authority, '@'), *host = at != NULL ? at + 1 : authority;
    char *bracket = *host == '[' ? strchr(host, ']') : NULL;
    char *colon = strchr(bracket != NULL ? bracket : host, ':');
    if (colon != NULL && colon[1] != '\0')
        *port = colon + 1;
    if (colon != NULL)
        *colon = '\0';
    if (bracket != NULL)
        *bracket = '\0';
    return host + (bracket != NULL);
}

static bool connects(const struct addrinfo *address, int *peer, struct error *cause) {
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    close_descriptor(peer);
    *peer = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return (*peer >= 0 &&
            setsockopt(*peer, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
            setsockopt(*peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
            connect(*peer, address->ai_addr, address->ai_addrlen) == 0) ||
           fail(cause, EX_UNAVAILABLE, "its server takes no connection: %s",
                strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
}

/* place is what follows a URL's scheme. The caller closes peer, even after a failure. */
static bool reach(const char *place, const char *port, int *peer, struct error *cause) {
    AUTO_FREE char *authority = xstrndup(place, strcspn(place, "/?#"));
    const char *host = split_authority(authority, &port);
    struct addrinfo *addresses;
    const int fault =
        getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (fault != 0)
        return fail(cause, EX_UNAVAILABLE, "its server cannot be found: %s", gai_strerror(fault));
    bool answered = false;
    for (const struct addrinfo *next = addresses; next != NULL && !answered; next = next->ai_next)
        answered = connects(next, peer, cause);
    freeaddrinfo(addresses);
    return answered;
}

enum knock knock_at(const char *url, struct error *cause) {
    const char *port = usual_port(url);
    AUTO_CLOSE int peer = -1;
    if (port == NULL || has_proxy())
        return KNOCK_UNTRIED;
    return reach(strstr(url, "://") + strlen("://"), port, &peer, cause) ? KNOCK_ANSWERED
                                                                         : KNOCK_FAILED;
}

/* inetd takes a connection even if the program that it names cannot start, so one is not enough. */
bool knock_for_health(const char *address, struct error *cause) {
    static const char request[] =
        "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    AUTO_CLOSE int peer = -1;
    AUTO_BUFFER reply = {0};
    if (strchr(address, ':') == NULL || strchr(address, '/') != NULL)
        return fail(cause, EX_CONFIG, "that is not HOST:PORT");
    if (!reach(address, "80", &peer, cause))
        return false;
    for (bool more = send(peer, request, strlen(request), MSG_NOSIGNAL) > 0; more;)
        more = read_into(peer, &reply, REPLY_LIMIT) > 0 && reply.length < REPLY_LIMIT;
    const char *text = buffer_text(&reply), *gap = strstr(text, "\r\n\r\n");
    const char *body = gap != NULL ? gap + strlen("\r\n\r\n") : "";
    if (text_starts(text, "HTTP/1.1 503 "))
        return fail(cause, EX_TEMPFAIL, "it says: %.*s", (int)strcspn(body, "\r\n"), body);
    return (text_starts(text, "HTTP/1.1 200 ") && text_is(body, "ok\n")) ||
           fail(cause, EX_UNAVAILABLE,
                "something listens there, but does not answer as hook-recv does");
}
