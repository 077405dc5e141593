#include "door/local.h"

#include "base/file.h"
#include "base/text.h"
#include "base/user.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>

static const char *socket_path(const struct config *config, const char *absent) {
    return config_text(config_find(config, "recv", ""), "socket", absent);
}

/* A client's own end has the address of the listener that took it. */
static bool is_bound_to(int descriptor, const char *path) {
    AUTO_FREE char *bound = path_absolute(address_of_listener(descriptor).text);
    AUTO_FREE char *wanted = path_absolute(path);
    return text_is(bound, wanted);
}

bool local_listen(struct entrances *entrances, const struct config *config, struct error *error) {
    const char *path = socket_path(config, NULL);
    bool listening = false;
    if (path == NULL)
        return true;
    for (size_t i = 0; i < entrances->count; i++)
        listening = listening || is_bound_to(entrances->listeners[i], path);
    return (listening || entrances_listen(entrances, path, error)) &&
           (chmod(path, 0666) == 0 || fail(error, EX_NOPERM, "%s: %s", path, strerror(errno)));
}

char *local_source(const struct config *config, int client) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (!is_bound_to(client, socket_path(config, DEFAULT_JOB_SOCKET)) ||
        getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid == (uid_t)-1)
        return NULL;
    AUTO_FREE char *user = user_name(peer.uid);
    return xformat(JOB_SOURCE "%s", user);
}
