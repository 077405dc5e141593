/* The ways out of the sandbox that the operator opened. {0} has none. */
#pragma once

#include "base/list.h"

#include <netinet/in.h>

struct endpoint {
    struct in6_addr address; /* One of IPv4 is mapped. */
    int prefix;              /* How many of its bits must match. */
    int port;                /* 0 is any. */
    bool name_server;        /* Open to UDP as well as TCP. */
};

struct openings {
    struct list connect;    /* As written. */
    struct list unresolved; /* Those whose host has no address just now, and so stay closed. */
    struct endpoint *endpoints;
    size_t endpoint_count;
    struct list sockets;
    bool dns;
    bool netlink;
};

void openings_release(struct openings *openings);

/* Checks HOST:PORT, where HOST may be a name, an address, a network or "*", and PORT may be "*". */
bool openings_check_endpoint(const char *text, struct error *error);

/* Names are looked up now, once. */
bool openings_add_endpoints(struct openings *openings, const struct list *connect,
                            struct error *error);
void openings_add_name_servers(struct openings *openings);

/* For an address of AF_INET or AF_INET6. */
bool openings_allow(const struct openings *openings, const struct sockaddr *address, bool udp);

/* Adds each opening as its line of configuration, such as "connect = db:5432". */
void openings_list(const struct openings *openings, struct list *lines);
