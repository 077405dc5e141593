#include "base/endpoint.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <stdlib.h>

enum { MAPPED_BITS = 96 };

static struct in6_addr mapped(struct in_addr address) {
    struct in6_addr result = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&result.s6_addr[MAPPED_BITS / 8], &address, sizeof address);
    return result;
}

struct endpoint endpoint_of(const struct sockaddr *address) {
    const struct sockaddr_in *four = (const void *)address;
    const struct sockaddr_in6 *six = (const void *)address;
    return address->sa_family == AF_INET
               ? (struct endpoint){mapped(four->sin_addr), ADDRESS_BITS, ntohs(four->sin_port),
                                   false}
               : (struct endpoint){six->sin6_addr, ADDRESS_BITS, ntohs(six->sin6_port), false};
}

bool endpoint_read_address(const char *text, struct in6_addr *address) {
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

bool endpoint_read(char *text, struct endpoint *endpoint, const char **name) {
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
    endpoint->prefix = ADDRESS_BITS;
    if (!endpoint_read_address(text, &endpoint->address)) {
        *name = text;
        return bits == NULL && *text != '\0' && strpbrk(text, "*:@[]") == NULL;
    }
    const int skipped = bracketed ? 0 : MAPPED_BITS;
    int length = ADDRESS_BITS - skipped;
    if (bits != NULL && !read_number(bits, length, &length))
        return false;
    endpoint->prefix = skipped + length;
    return true;
}

bool endpoint_check(const char *text, struct error *error) {
    AUTO_FREE char *copy = xstrdup(text);
    const char *name = NULL;
    return endpoint_read(copy, &(struct endpoint){0}, &name) ||
           fail(error, EX_CONFIG,
                "\"%s\" is not HOST:PORT, like db:5432, 10.0.0.0/8:443, [::1]:80 or 127.0.0.1:*",
                text);
}
