/* Who listens where, and how the connections stand. */
#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "snapshot/parts.h"
#include "snapshot/row.h"
#include "snapshot/tally.h"

#include <stdlib.h>

enum { MOST_LISTENERS = 40, MOST_UNIX = 8, MOST_GROUPS = 10, PORTS = 65536 };

/* Workers inherit a listener from the one that opened it, which is the oldest and comes first. */
static int by_age(const void *first, const void *second) {
    const struct member *a = first, *b = second;
    const int order = greater_first(b->start_ticks, a->start_ticks);
    return order != 0 ? order : greater_first(b->pid, a->pid);
}

static void note_owner(const struct descriptor *descriptor, void *context) {
    struct socket_entry *socket = network_find(context, descriptor->link);
    if (socket != NULL && socket->owner == 0)
        socket->owner = descriptor->holder->pid;
}

static const struct member *owner_of(const struct census *census,
                                     const struct socket_entry *socket) {
    for (size_t i = 0; i < census->count && socket->owner != 0; i++) {
        if (census->members[i].pid == socket->owner)
            return &census->members[i];
    }
    return NULL;
}

static bool is_chosen(const struct census *census, const struct socket_entry *socket) {
    if (*census->focus == '\0')
        return true;
    if (census->port > 0)
        return socket->local.port == census->port || socket->remote.port == census->port ||
               (*census->focus != ':' && socket->owner == census->port);
    const struct member *owner = owner_of(census, socket);
    return (owner != NULL && owner->chosen) ||
           (socket->path != NULL && path_within(socket->path, census->focus));
}

static void add_listener(const struct census *census, const struct socket_entry *socket,
                         struct buffer *out) {
    buffer_printf(out, "listener protocol=%s port=%d", socket->protocol, socket->local.port);
    row_add_word(out, "address",
                 socket->path != NULL ? socket->path
                                      : network_address(socket, &socket->local).text);
    const struct member *owner = owner_of(census, socket);
    buffer_printf(out, " waiting=%u state=%c", socket->queue, owner != NULL ? owner->state : '?');
    if (owner != NULL) {
        member_end_row(owner, out);
        return;
    }
    AUTO_FREE char *user = socket->path == NULL ? user_name(socket->uid) : xstrdup("");
    buffer_add_text(out, " pid=?");
    row_add_word(out, "user", user);
    buffer_add_text(out, " name=? command=?\n");
}

/* Those that keep clients waiting, and then by protocol and port. */
static int by_interest(const void *first, const void *second) {
    const struct socket_entry *a = first, *b = second;
    int order = greater_first(a->listens ? a->queue : 0, b->listens ? b->queue : 0);
    order = order != 0 ? order : strcmp(a->protocol, b->protocol);
    return order != 0 ? order : greater_first(b->local.port, a->local.port);
}

static void add_listeners(const struct census *census, struct buffer *out) {
    size_t count = 0, shown = 0, local = 0;
    for (size_t i = 0; i < census->network.count; i++) {
        const struct socket_entry *socket = &census->network.sockets[i];
        if (!socket->listens || !is_chosen(census, socket))
            continue;
        count++;
        if (shown < MOST_LISTENERS && (socket->path == NULL || local++ < MOST_UNIX)) {
            add_listener(census, socket, out);
            shown++;
        }
    }
    row_add_omitted(out, "listener", count, shown);
    if (count == 0 && !census->network.unreadable)
        buffer_add_text(out, "none of=listener\n");
}

static char *group_of(const struct socket_entry *socket, bool inbound) {
    if (inbound)
        return xformat("state=%s direction=in port=%d", socket->state, socket->local.port);
    return xformat("state=%s direction=out port=%d address=%s", socket->state, socket->remote.port,
                   network_address(socket, &socket->remote).text);
}

static void add_connections(const struct census *census, struct buffer *out) {
    const struct network *network = &census->network;
    AUTO_FREE bool *served = xalloc(PORTS, sizeof *served);
    json_auto_t *states = json_object();
    json_auto_t *groups = json_object();
    for (size_t i = 0; i < network->count; i++)
        served[network->sockets[i].local.port] |= text_is(network->sockets[i].state, "listen");
    int64_t count = 0;
    for (size_t i = 0; i < network->count; i++) {
        const struct socket_entry *socket = &network->sockets[i];
        if (socket->listens || !text_is(socket->protocol, "tcp") || !is_chosen(census, socket))
            continue;
        AUTO_FREE char *group = group_of(socket, served[socket->local.port]);
        tally_add(states, socket->state);
        tally_add(groups, group);
        count++;
    }
    buffer_printf(out, "connections all=%lld", (long long)count);
    for (char *state; (state = tally_take(states, &count)) != NULL; free(state))
        buffer_printf(out, " %s=%lld", state, (long long)count);
    buffer_add_byte(out, '\n');
    for (int i = 0; i < MOST_GROUPS && json_object_size(groups) > 0; i++) {
        AUTO_FREE char *group = tally_take(groups, &count);
        buffer_printf(out, "group count=%lld %s\n", (long long)count, group);
    }
    row_add_omitted(out, "group", json_object_size(groups), 0);
}

void snapshot_sockets(struct census *census, struct buffer *out) {
    struct network *network = &census->network;
    census_read_network(census);
    census_sort(census, by_age);
    for (size_t i = 0; i < census->count; i++)
        census_visit(census, &census->members[i], note_owner, network);
    if (network->count > 0) /* From here on nothing is looked up by inode. */
        qsort(network->sockets, network->count, sizeof *network->sockets, by_interest);
    add_listeners(census, out);
    add_connections(census, out);
}
