/* The TCP and UDP sockets of this network namespace, and the Unix ones that listen. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>
#include <sys/types.h>

struct socket_end {
    unsigned char address[16];
    uint16_t port;
};

struct socket_entry {
    const char *protocol; /* tcp, udp or unix. */
    const char *state;
    char *path; /* Of a Unix socket; otherwise NULL. */
    uint64_t inode;
    struct socket_end local, remote;
    uint32_t queue; /* Connections not yet accepted, or bytes not yet read. */
    uid_t uid;
    pid_t owner; /* 0 until it is found. */
    bool six, listens;
};

struct network {
    struct socket_entry *sockets; /* In order of inode. */
    size_t count;
    size_t skipped; /* Connections past the most that are kept. */
    bool unreadable;
};

void network_read(struct network *network);
void network_release(struct network *network);

/* The socket that a descriptor's link, "socket:[INODE]", stands for; or NULL. */
struct socket_entry *network_find(const struct network *network, const char *link);

struct address_text {
    char text[48];
};
struct address_text network_address(const struct socket_entry *socket,
                                    const struct socket_end *end);
