/* Where clients come from: addresses that we listen on, or what a launcher handed us. */
#pragma once

#include "base/list.h"

enum { ENTRANCE_LIMIT = 16 };

struct entrances {
    int listeners[ENTRANCE_LIMIT];
    size_t count;
    bool has_client; /* One that is connected already, on these two descriptors. */
    int client_from;
    int client_to;
    struct list socket_files; /* Those that we made, and so remove. */
};

#define AUTO_ENTRANCES AUTO(entrances_release) struct entrances

void entrances_release(struct entrances *entrances);

/* Listens on HOST:PORT, [IPV6]:PORT or, if it holds a slash, the path of a Unix socket. */
bool entrances_listen(struct entrances *entrances, const char *address, struct error *error);
bool entrances_listen_all(struct entrances *entrances, const struct list *addresses,
                          struct error *error);

/* Says on stderr where we listen, with the port that the kernel chose for a 0. */
void entrances_announce(const struct entrances *entrances);

/* Takes systemd's sockets, or else stdin: a listening socket, or one client's requests. */
bool entrances_inherit(struct entrances *entrances, struct error *error);

/* Call first of all. If stderr is the socket on stdin, as under inetd, moves it to syslog. */
void entrances_protect_stderr(void);

struct address_text {
    char text[128];
};

struct address_text address_of_listener(int listener);

/* "local" for a client that has no network address. */
struct address_text address_of_peer(int descriptor);

bool descriptor_is_socket(int descriptor);
