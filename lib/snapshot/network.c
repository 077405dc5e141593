#include "snapshot/network.h"

#include "base/list.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CONNECTIONS = 50000, GROWTH = 1024, UNIX_ACCEPTS = 0x10000 };

/* The columns of /proc/net/tcp and udp once cut at colons too, and those of /proc/net/unix. */
enum { LOCAL = 1, REMOTE = 3, STATE = 5, QUEUE = 7, UID = 11, INODE = 13 };
enum { UNIX_FLAGS = 3, UNIX_INODE = 6, UNIX_PATH = 7 };

static const char *const states[] = {
    "unknown",   "established", "syn-sent",   "syn-recv", "fin-wait1", "fin-wait2",
    "time-wait", "close",       "close-wait", "last-ack", "listen",    "closing",
};

/* The kernel prints an address as 32-bit words, each in this machine's own order. */
static struct socket_end read_end(const char *address, const char *port) {
    struct socket_end end = {.port = (uint16_t)strtoul(port, NULL, 16)};
    for (size_t i = 0; i < 4 && strlen(address) >= 8 * (i + 1); i++) {
        char digits[9] = {0};
        memcpy(digits, address + 8 * i, 8);
        const uint32_t word = (uint32_t)strtoul(digits, NULL, 16);
        memcpy(end.address + 4 * i, &word, sizeof word);
    }
    return end;
}

static bool read_internet(const char *line, struct socket_entry *socket) {
    AUTO_LIST words = {0};
    list_split(&words, line, " :");
    if (words.count <= INODE || text_is(words.items[0], "sl"))
        return false;
    const size_t state = strtoul(words.items[STATE], NULL, 16);
    socket->state = states[state < COUNT(states) ? state : 0];
    socket->six = strlen(words.items[LOCAL]) > 8;
    socket->local = read_end(words.items[LOCAL], words.items[LOCAL + 1]);
    socket->remote = read_end(words.items[REMOTE], words.items[REMOTE + 1]);
    socket->queue = (uint32_t)strtoul(words.items[QUEUE], NULL, 16);
    socket->uid = (uid_t)strtoul(words.items[UID], NULL, 10);
    socket->inode = strtoull(words.items[INODE], NULL, 10);
    socket->listens = text_is(socket->state, text_is(socket->protocol, "tcp") ? "listen" : "close");
    return true;
}

static bool read_unix(const char *line, struct socket_entry *socket) {
    AUTO_LIST words = {0};
    list_split(&words, line, " ");
    if (words.count <= UNIX_PATH || strtoul(words.items[UNIX_FLAGS], NULL, 16) != UNIX_ACCEPTS)
        return false;
    const char *path = strstr(line, words.items[UNIX_PATH]);
    socket->state = "listen";
    socket->listens = true;
    socket->uid = (uid_t)-1;
    socket->inode = strtoull(words.items[UNIX_INODE], NULL, 10);
    socket->path = xstrndup(path, strcspn(path, "\n"));
    return true;
}

static const struct table {
    const char *path, *protocol;
    bool (*read)(const char *line, struct socket_entry *socket);
} tables[] = {
    {"/proc/net/tcp", "tcp", read_internet}, {"/proc/net/tcp6", "tcp", read_internet},
    {"/proc/net/udp", "udp", read_internet}, {"/proc/net/udp6", "udp", read_internet},
    {"/proc/net/unix", "unix", read_unix},
};

static bool read_table(struct network *network, const struct table *table) {
    FILE *file = fopen(table->path, "re");
    if (file == NULL)
        return false;
    for (char line[512]; fgets(line, sizeof line, file) != NULL;) {
        struct socket_entry socket = {.protocol = table->protocol};
        if (!table->read(line, &socket))
            continue;
        if (network->count >= MOST_CONNECTIONS && !socket.listens) {
            network->skipped++;
            continue;
        }
        if (network->count % GROWTH == 0)
            network->sockets = xresize(network->sockets, network->count + GROWTH, sizeof socket);
        network->sockets[network->count++] = socket;
    }
    fclose(file);
    return true;
}

static int by_inode(const void *first, const void *second) {
    const struct socket_entry *a = first, *b = second;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static int by_identity(const void *first, const void *second) {
    const struct socket_entry *a = first, *b = second;
    int order = by_inode(a, b); /* It is 0 for a connection that no process holds. */
    order = order != 0 ? order : memcmp(&a->local, &b->local, sizeof a->local);
    return order != 0 ? order : memcmp(&a->remote, &b->remote, sizeof a->remote);
}

/* A table that changes while it is read can give a socket twice. */
static void sort_and_drop_repeats(struct network *network) {
    qsort(network->sockets, network->count, sizeof *network->sockets, by_identity);
    size_t kept = 1;
    for (size_t i = 1; i < network->count; i++) {
        if (by_identity(&network->sockets[kept - 1], &network->sockets[i]) != 0)
            network->sockets[kept++] = network->sockets[i];
        else
            free(network->sockets[i].path);
    }
    network->count = kept;
}

void network_read(struct network *network) {
    /* Only the first table is on every kernel. */
    network->unreadable = !read_table(network, &tables[0]);
    for (size_t i = 1; i < COUNT(tables); i++)
        read_table(network, &tables[i]);
    if (network->count > 0)
        sort_and_drop_repeats(network);
}

void network_release(struct network *network) {
    for (size_t i = 0; i < network->count; i++)
        free(network->sockets[i].path);
    free(network->sockets);
    *network = (struct network){0};
}

struct socket_entry *network_find(const struct network *network, const char *link) {
    if (network->count == 0 || !text_starts(link, "socket:["))
        return NULL;
    const struct socket_entry wanted = {.inode = strtoull(link + strlen("socket:["), NULL, 10)};
    return bsearch(&wanted, network->sockets, network->count, sizeof wanted, by_inode);
}

struct address_text network_address(const struct socket_entry *socket,
                                    const struct socket_end *end) {
    struct address_text address = {{0}};
    inet_ntop(socket->six ? AF_INET6 : AF_INET, end->address, address.text, sizeof address.text);
    return address;
}
