/* A host or a network, and a port, as the configuration writes them. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

enum { ADDRESS_BITS = 128 };

struct endpoint {
    struct in6_addr address; /* One of IPv4 is mapped. */
    int prefix;              /* How many of its bits must match. */
    int port;                /* 0 is any. */
    bool name_server;        /* Open to UDP as well as TCP. */
};

/* Checks HOST:PORT, where HOST may be a name, an address, a network or "*", and PORT may be "*". */
bool endpoint_check(const char *text, struct error *error);

/* Takes such text apart, in place. *name is set if the host must be looked up. */
bool endpoint_read(char *text, struct endpoint *endpoint, const char **name);

bool endpoint_read_address(const char *text, struct in6_addr *address);

/* Of an address of AF_INET or AF_INET6. */
struct endpoint endpoint_of(const struct sockaddr *address);
