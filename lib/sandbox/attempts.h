/* The things that a command must not be able to do, each aimed at a target made for it. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/un.h>

/* Files are named from the current folder, which is readable; "../unlisted" is not. */
struct targets {
    pid_t victim; /* A process of the same user. */
    struct sockaddr_in tcp;
    struct sockaddr_in udp;
    struct sockaddr_un abstract;
};

#define TARGET_FILES "file emptied removed renamed ../unlisted"
#define TARGET_FOLDER "folder"
#define TARGET_SOCKET "socket"
#define TARGET_DATAGRAMS "datagrams"

enum attempt_rank {
    ATTEMPT_BASIC, /* It works on any system, so a trial in which it does not has gone wrong. */
    ATTEMPT_SHORT, /* In the short trial, like the basic ones. */
    ATTEMPT_FULL,
};

struct attempt {
    const char *name;
    enum attempt_rank rank;
    bool (*succeeds)(const struct targets *targets); /* Or sets errno. It allocates nothing. */
};

enum { MOST_ATTEMPTS_TRIED = 64 };

extern const struct attempt attempts[];
extern const size_t attempt_count;

/* The one that "connect" can legitimately open. */
bool attempt_tcp(const struct targets *targets);
