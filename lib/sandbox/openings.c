#include "sandbox/openings.h"

#include "base/file.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdlib.h>

enum { DNS_PORT = 53, RESOLV_CONF_LIMIT = 64 * 1024 };

void openings_release(struct openings *openings) {
    list_release(&openings->connect);
    list_release(&openings->unresolved);
    list_release(&openings->sockets);
    free(openings->endpoints);
    *openings = (struct openings){0};
}

static void add(struct openings *openings, struct endpoint endpoint) {
    openings->endpoints =
        xresize(openings->endpoints, openings->endpoint_count + 1, sizeof endpoint);
    openings->endpoints[openings->endpoint_count++] = endpoint;
}

static bool add_named(struct openings *openings, const char *name, struct endpoint endpoint) {
    struct addrinfo *found;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return false;
    for (const struct addrinfo *each = found; each != NULL; each = each->ai_next) {
        endpoint.address = endpoint_of(each->ai_addr).address;
        add(openings, endpoint);
    }
    freeaddrinfo(found);
    return true;
}

bool openings_add_endpoints(struct openings *openings, const struct list *connect,
                            struct error *error) {
    for (size_t i = 0; i < connect->count; i++) {
        AUTO_FREE char *copy = xstrdup(connect->items[i]);
        struct endpoint endpoint = {0};
        const char *name = NULL;
        if (!endpoint_read(copy, &endpoint, &name))
            return endpoint_check(connect->items[i], error);
        if (name == NULL)
            add(openings, endpoint);
        const bool open = name == NULL || add_named(openings, name, endpoint);
        list_add(open ? &openings->connect : &openings->unresolved, connect->items[i]);
    }
    return true;
}

void openings_add_name_servers(struct openings *openings) {
    AUTO_BUFFER text = {0};
    AUTO_LIST lines = {0};
    struct error unreadable;
    if (file_read_text("/etc/resolv.conf", RESOLV_CONF_LIMIT, &text, &unreadable))
        list_split(&lines, text.data, "\n");
    openings->dns = true;
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_LIST words = {0};
        list_split(&words, lines.items[i], " \t%#;");
        struct endpoint server = {.prefix = ADDRESS_BITS, .port = DNS_PORT, .name_server = true};
        if (text_starts(lines.items[i], "nameserver") && words.count > 1 &&
            endpoint_read_address(words.items[1], &server.address))
            add(openings, server);
    }
}

static bool covers(const struct endpoint *open, const struct endpoint *wanted) {
    for (int bit = 0; bit < open->prefix; bit++) {
        if ((open->address.s6_addr[bit / 8] ^ wanted->address.s6_addr[bit / 8]) & (0x80 >> bit % 8))
            return false;
    }
    return open->port == 0 || open->port == wanted->port;
}

bool openings_allow(const struct openings *openings, const struct sockaddr *address, bool udp) {
    const struct endpoint wanted = endpoint_of(address);
    for (size_t i = 0; i < openings->endpoint_count; i++) {
        if ((!udp || openings->endpoints[i].name_server) &&
            covers(&openings->endpoints[i], &wanted))
            return true;
    }
    return false;
}

void openings_list(const struct openings *openings, struct list *lines) {
    for (size_t i = 0; i < openings->connect.count; i++)
        list_adopt(lines, xformat("connect = %s", openings->connect.items[i]));
    for (size_t i = 0; i < openings->sockets.count; i++)
        list_adopt(lines, xformat("socket = %s", openings->sockets.items[i]));
    if (openings->dns)
        list_add(lines, "dns = yes");
    if (openings->netlink)
        list_add(lines, "netlink = yes");
}
