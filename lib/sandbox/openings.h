/* The ways out of the sandbox that the operator opened. {0} has none. */
#pragma once

#include "base/endpoint.h"
#include "base/list.h"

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

/* Names are looked up now, once. */
bool openings_add_endpoints(struct openings *openings, const struct list *connect,
                            struct error *error);
void openings_add_name_servers(struct openings *openings);

/* For an address of AF_INET or AF_INET6. */
bool openings_allow(const struct openings *openings, const struct sockaddr *address, bool udp);

/* Adds each opening as its line of configuration, such as "connect = db:5432". */
void openings_list(const struct openings *openings, struct list *lines);
