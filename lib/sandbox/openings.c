#include "sandbox/openings.h"

#include "base/file.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdlib.h>

enum { ALL_BITS = 128, MAPPED_BITS = 96, DNS_PORT = 53, RESOLV_CONF_LIMIT = 64 * 1024 };

void openings_release(struct openings *openings) {
    list_release(&openings->connect);
    list_release(&openings->unresolved);
    list_release(&openings->sockets);
    free(openings->endpoints);
    *openings = (struct openings){0};
}

static struct in6_addr mapped(struct in_addr address) {
    struct in6_addr result = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&result.s6_addr[MAPPED_BITS / 8], &address, sizeof address);
    return result;
}

static struct endpoint endpoint_of(const struct sockaddr *address) {
    const struct sockaddr_in *four = (const void *)address;
    const struct sockaddr_in6 *six = (const void *)address;
    return address->sa_family == AF_INET
               ? (struct endpoint){mapped(four->sin_addr), ALL_BITS, ntohs(four->sin_port), false}
               : (struct endpoint){six->sin6_addr, ALL_BITS, ntohs(six->sin6_port), false};
}

static bool read_address(const char *text, struct in6_addr *address) {
    struct in_addr four;
    if (inet_pton(AF_INET, text, &four) != 1)
        return inet_pton(AF_INET6, text, address) == 1;
    *address = mapped(four);
    return true;
}

static bool read_number(const char *text, int most, int *number) {
    const size_t digits = strspn(text, "0123456789");
    *number = digits <= 5 ? (int)strtol(text, NULL, 10) : -1;
    return digits > 0 && text[digits] == '\0' && *number >= 0 && *number <= most;
}

/* Takes text apart in place. *name is set if the host must be looked up. */
static bool read_endpoint(char *text, struct endpoint *endpoint, const char **name) {
    char *port = strrchr(text, ':');
    if (port == NULL)
        return false;
    *port++ = '\0';
    if (!text_is(port, "*") && (!read_number(port, 65535, &endpoint->port) || endpoint->port == 0))
        return false;
    if (text_is(text, "*"))
        return true;
    const bool bracketed = *text == '[' && text_ends(text, "]");
    if (bracketed)
        text++, port[-2] = '\0';
    if (bracketed != (strchr(text, ':') != NULL))
        return false;
    char *bits = strchr(text, '/');
    if (bits != NULL)
        *bits++ = '\0';
    endpoint->prefix = ALL_BITS;
    if (!read_address(text, &endpoint->address)) {
        *name = text;
        return bits == NULL && *text != '\0' && strpbrk(text, "*:@[]") == NULL;
    }
    const int skipped = bracketed ? 0 : MAPPED_BITS;
    int length = ALL_BITS - skipped;
    if (bits != NULL && !read_number(bits, length, &length))
        return false;
    endpoint->prefix = skipped + length;
    return true;
}

bool openings_check_endpoint(const char *text, struct error *error) {
    AUTO_FREE char *copy = xstrdup(text);
    const char *name = NULL;
    return read_endpoint(copy, &(struct endpoint){0}, &name) ||
           fail(error, EX_CONFIG,
                "\"%s\" is not HOST:PORT, like db:5432, 10.0.0.0/8:443, [::1]:80 or 127.0.0.1:*",
                text);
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
        if (!read_endpoint(copy, &endpoint, &name))
            return openings_check_endpoint(connect->items[i], error);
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
        struct endpoint server = {.prefix = ALL_BITS, .port = DNS_PORT, .name_server = true};
        if (text_starts(lines.items[i], "nameserver") && words.count > 1 &&
            read_address(words.items[1], &server.address))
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
